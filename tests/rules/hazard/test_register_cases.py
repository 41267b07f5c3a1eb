"""The cases that turn on which registers hold a value."""

import pytest

from tests.support.compiling import error_of, to_object, waterfall_loops
from tests.support.engine import findings, fixed
from wavelens.rules.rule import Severity

RULES = ("waterfall-loop", "divergent-scalar-operand", "divergent-asm-operand")
READ = "through readfirstlane"


@pytest.mark.parametrize(
    ("name", "rule", "words", "fix"),
    [
        (
            "unseen/waterfall-on-uniform-vgpr",
            RULES[0],
            "uniform but in vector registers because of `%len`",
            READ,
        ),
        ("unseen/waterfall-with-required-size", RULES[0], "emits a waterfall loop", READ),
        ("unseen/soffset-fix", RULES[0], "scalar offset `%off` is divergent", "to the vector offset (unsafe"),
        ("unseen/fat-pointer-waterfall", RULES[0], "descriptor in `%b` is divergent", None),
        ("unseen/indirect-call", RULES[0], "callee `%f` is divergent", READ),
        ("wrong-finding/warn-sbuffer-waterfall", RULES[0], "emits a waterfall loop", READ),
        ("unseen/divergent-inreg-argument", RULES[1], "`inreg` argument `%t` is divergent", None),
        ("unseen/shader-returns-divergent-int", RULES[1], "returns it in scalar registers", READ),
        ("unseen/asm-scalar-from-uniform-vgpr", RULES[2], "`%d` is uniform but in vector registers", READ),
    ],
)
def test_the_warning_and_its_fix(name, rule, words, fix, cases, llvm):
    case = cases[name]
    results = case.analyzer(RULES).results()
    [found] = [each for each in results if each.rule.severity is Severity.WARNING]
    assert (found.rule.name, words in found.message) == (rule, True)
    assert case.marked_lines in ([], [found.span.line])
    if fix is None:
        assert found.fix is None
        return
    assert fix in found.fix.title
    after = fixed(case.text, RULES, mcpu=case.mcpu)
    assert not findings(after, RULES, mcpu=case.mcpu)
    compiled = to_object(llvm, after, f"-mcpu={case.mcpu}")
    assert (error_of(compiled), sum(waterfall_loops(compiled).values())) == (None, 0)
