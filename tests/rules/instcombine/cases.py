"""What instcombine and wavelens each make of every function in a file."""

from dataclasses import dataclass

from tests.rules.instcombine.summaries import computed_calls, outputs, written_calls
from tests.support.engine import analyzer_of
from tests.support.ir import functions_of
from wavelens.engine.fixing import fix_all
from wavelens.ir.function import Function
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

COMBINES = [
    name for name, rule in all_rules().items() if rule.severity is Severity.INFO and rule.family != "target"
]
_INSTCOMBINE = "instcombine<no-verify-fixpoint;max-iterations=10>"


@dataclass
class Case:
    """One function on one GPU. Each form of it is as LLVM prints it."""

    place: str
    cpu: str
    original: Function
    combined: Function
    """After instcombine."""
    fixed: Function
    """After wavelens."""
    fixed_and_combined: Function
    is_offered_a_fix: bool

    @property
    def is_changed_by_llvm(self):
        return written_calls(self.original) != written_calls(self.combined)

    @property
    def is_missed(self):
        return self.is_changed_by_llvm and not self.is_offered_a_fix

    @property
    def ends_differently(self):
        return computed_calls(self.combined) != computed_calls(self.fixed_and_combined)

    @property
    def gives_another_value(self):
        """This sees calls that both sides fold away, each to something else."""
        return not self.ends_differently and outputs(self.combined) != outputs(self.fixed_and_combined)


def cases_of(name, text, cpu, llvm, selected=COMBINES):
    def printed(source, passes):
        result = llvm.opt(source, passes, cpu)
        assert result.returncode == 0, f"{name}, {cpu}: {result.stderr}"
        return functions_of(result.stdout)

    analyzer = analyzer_of(text, selected, mcpu=cpu, llvm_version=22)
    offered = {result.fix.plan.function.name for result in analyzer.results() if result.fix}
    fixed = fix_all(analyzer, unsafe=True, spare_unused=False).text
    forms = [printed(source, passes) for source in (text, fixed) for passes in ("verify", _INSTCOMBINE)]
    return [
        Case(f"{name}: @{each[0].name}", cpu, *each, each[0].name in offered)
        for each in zip(*forms, strict=True)
    ]
