from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.slips.slip import Topic
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.slips import slip_findings


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.SLIP])
def invalid_operand(facts: SegmentFacts) -> Iterator[Finding]:
    """An alignment, ordering, index, mask, case or attachment is one that LLVM refuses.

    - An alignment is not a power of two.
    - An atomic lacks its ordering or its alignment, or has an ordering or a size that it cannot have.
    - A `getelementptr` has more indices than its type has levels, or names a field that is not there.
    - A shuffle's mask is not a constant or goes past both vectors, or a `switch` has a case twice.
    - Metadata such as `!range` or `!nonnull` does not suit its instruction.
    - A type cannot exist, as `<0 x i32>`, or a variable has no initializer and is not `external`.

    GPUs: all, and files for other targets.

    Not when: the index goes into a named type that the module does not define.

    Example:
        define i32 @read(ptr %p) {
          %x = load i32, ptr %p, align 3
          ret i32 %x
        }
    """
    return slip_findings(facts, Topic.OPERAND)
