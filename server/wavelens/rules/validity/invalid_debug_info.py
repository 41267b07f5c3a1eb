from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.ir.slips.slip import Topic
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.rules.validity.support.slips import slip_findings


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.SLIP])
def invalid_debug_info(facts: SegmentFacts) -> Iterator[Finding]:
    """A node of debug information or a debug record cannot be read.

    Its kind, a field or a value such as `DW_TAG_member` is misspelt, a field is missing or doubled, or a
    field holds the wrong kind of value. The fix writes the nearest word.

    GPUs: all, and files for other targets.

    Not when: the word is more than one slip away from any known one, and so may belong to a newer LLVM,
    unless `llvm-version` is 22 or earlier. Whether a field points to the right kind of node is not checked.

    Before:
        !0 = !DIFile(filename: "kernel.hip", directroy: "/src")

    After:
        !0 = !DIFile(filename: "kernel.hip", directory: "/src")
    """
    return slip_findings(facts, Topic.METADATA)
