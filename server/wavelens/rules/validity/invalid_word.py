from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.slips.slip import Topic
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.slips import slip_findings


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.SLIP])
def invalid_word(facts: SegmentFacts) -> Iterator[Finding]:
    """A flag, attribute, linkage or calling convention is misspelt or misplaced.

    It belongs to another instruction or place, stands in the wrong order, does not suit its type, or has
    the wrong argument, as in `memory(argmem: raed)`. The fix writes the nearest word, or removes one
    that cannot be there.

    GPUs: all, and files for other targets.

    Not when: the word is more than one slip away from any known one, and so may belong to a newer LLVM,
    unless `llvm-version` is 22 or earlier.

    Before:
        define i32 @next(i32 inrge %x) {
          %y = add nsw i32 %x, 1
          ret i32 %y
        }

    After:
        define i32 @next(i32 inreg %x) {
          %y = add nsw i32 %x, 1
          ret i32 %y
        }
    """
    return slip_findings(facts, Topic.WORD)
