from collections.abc import Iterator

from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check
from wavelens.syntax.sections import Section
from wavelens.text.buffer import without_end
from wavelens.text.span import SegmentSpan

_MESSAGES = {
    Section.DIFF: "this diff is not analysed, because no dump before it has the whole function",
    Section.LOOP_DUMP: "dumps of one loop are not analysed; `-print-module-scope` prints whole modules",
}
_CHANGE_MARKS = ("+ ", "- ", "\x1b")


@segment_check(Severity.INFO, for_any_target=True)
def unanalysed_text(facts: SegmentFacts) -> Iterator[Finding]:
    """The file holds pieces of IR that cannot be analysed.

    A diff, as from `-print-changed=diff` or a patch, has no function header, so it can only be read after a
    dump of the whole function. The dump of a loop pass has only some blocks of its function. Each kind gets
    one note, where it first occurs, so that silence is not mistaken for a clean result.

    GPUs: all, and files for other targets.

    Not when: the text is not IR at all, such as machine code or a driver's log.

    Example:
        *** IR Dump After InstCombinePass on f ***
         entry:
        -  %y = add i32 %x, 0
           ret i32 %x
    """
    segment = facts.scope.segment
    if segment.opens in _MESSAGES and facts.scope.module.document.is_first_of_its_kind(segment):
        lines = segment.lines
        number = next((number for number, line in enumerate(lines) if line.startswith(_CHANGE_MARKS)), 0)
        yield Finding(
            SegmentSpan(number, 0, number, len(without_end(lines[number]))), _MESSAGES[segment.opens]
        )
