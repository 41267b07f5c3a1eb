from collections.abc import Iterator

from wavelens.ir.typecheck import initializer_faults
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.nodes import Kind


@segment_check(Severity.ERROR, for_any_target=True, needs=[Kind.VARIABLE, Kind.METADATA])
def initializer_mismatch(facts: SegmentFacts) -> Iterator[Finding]:
    """A global variable's initializer, or a constant in a metadata tuple, does not fit its type.

    An array, vector, struct or string has the wrong length or a member of the wrong type, a literal is of
    the wrong kind, or another variable's address is in another address space than its type says.

    GPUs: all, and files for other targets.

    Not when: an integer is too large, since LLVM truncates it, or a decimal is inexact, since LLVM 23 and
    later round it. The result type of a constant expression is not checked.

    Example:
        @table = addrspace(4) constant [3 x i32] [i32 1, i32 2]
    """
    return (Finding(*fault) for fault in initializer_faults(facts.outline, facts.scope))
