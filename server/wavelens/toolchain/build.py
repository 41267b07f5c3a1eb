"""A file's compiled code, from Triton's cache or from llc, and the findings that come of it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.file_options import read_file_options
from wavelens.engine.results import Result
from wavelens.engine.suppression import is_ignored
from wavelens.rules.compiled.support.kind import (
    CompiledFacts,
    CompiledRule,
    Divisions,
    NextStep,
    Rejection,
    Spills,
)
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Finding
from wavelens.toolchain.code_costs import divisions_in, next_step_of, spills_of


@dataclass(frozen=True)
class Build:
    """Its lines and spans are those of the text that it was made for."""

    origin: str
    """Such as `matmul.amdgcn` or `llc 22.1.8`."""
    functions: tuple[MachineFunction, ...] = ()
    rejections: tuple[Rejection, ...] = ()
    spills: tuple[Spills, ...] = ()
    steps: tuple[NextStep, ...] = ()
    divisions: tuple[Divisions, ...] = ()
    is_stale: bool = False
    """Whether the IR has been edited since the code was compiled."""

    @classmethod
    def of(cls, origin: str, codes: Sequence[MachineFunction], functions: dict[str, Facts]) -> "Build":
        """With what the rules need to know of the code. `functions` are the IR's, by name."""
        pairs = [(code, functions[code.name]) for code in codes if code.name in functions]
        # Unoptimised code is slow on purpose.
        pairs = [(code, facts) for code, facts in pairs if "optnone" not in facts.function.attributes]
        return cls(
            origin,
            tuple(codes),
            spills=tuple(spills_of(code, facts) for code, facts in pairs if code.resources.spilled_vgprs),
            steps=tuple(filter(None, (next_step_of(*pair) for pair in pairs))),
            divisions=tuple(each for pair in pairs for each in divisions_in(*pair)),
        )

    def function(self, name: str) -> MachineFunction | None:
        return next((each for each in self.functions if each.name == name), None)

    def results(self, analyzer: Analyzer) -> list[Result]:
        """The findings of the enabled rules on compiled code, in source order, less the ignored ones."""
        return sorted(_results(self, analyzer), key=lambda result: result.span)

    def outdated(self) -> "Build":
        """What still holds after an edit: the code and its figures, but no place in the IR."""
        if not (self.rejections or any(each.header for each in self.functions)):
            return replace(self, is_stale=True)
        functions = tuple(
            replace(each, instructions=tuple(i._replace(lines=()) for i in each.instructions), header=None)
            for each in self.functions
        )
        return Build(self.origin, functions, is_stale=True)


def _results(build: Build, analyzer: Analyzer) -> Iterator[Result]:
    if not (build.rejections or build.spills or build.steps or build.divisions):
        return
    document = analyzer.document
    facts = CompiledFacts(build.origin, build.rejections, build.spills, build.steps, build.divisions)
    warning = (
        f". This is stale: the IR has been edited since {build.origin} was written" if build.is_stale else ""
    )
    ignored = read_file_options(document.directives).ignored
    for rule in all_rules().values():
        if isinstance(rule, CompiledRule) and analyzer.settings.enables(rule) and rule.name not in ignored:
            for finding in rule.run(facts):
                if not is_ignored(document.buffer, rule.name, finding.span):
                    segment = document.segment_at(finding.span.line)
                    span = finding.span.relative_to(segment.start)
                    around = (
                        each.name for each in document.outline(segment).functions if each.span.meets(span)
                    )
                    yield Result(rule, Finding(span, finding.message + warning), segment, next(around, None))
