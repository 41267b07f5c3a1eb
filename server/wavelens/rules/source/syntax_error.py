from collections.abc import Iterator

from wavelens.ir import traits
from wavelens.rules.rule import Finding, SegmentFacts, Severity, segment_check


@segment_check(Severity.ERROR, for_any_target=True, needs=[traits.SYNTAX_ERROR])
def syntax_error(facts: SegmentFacts) -> Iterator[Finding]:
    """A statement does not parse.

    The message says what was expected. Only that statement is lost: the rest of its function is still
    analysed, with whatever it defines taken as divergent. This rule runs even when `select` leaves it out.

    GPUs: all, and files for other targets.

    Not when: an attribute, flag, calling convention or metadata kind is merely unknown, since another LLVM
    version may have it. Between the functions of a pass's dump or a tool's log, other text may stand.

    Example:
        define i32 @sum(i32 %a, i32 %b) {
          %sum = add i32 %a %b
          ret i32 %sum
        }
    """
    module = facts.scope.module
    for error in facts.outline.errors:
        is_noise = module.is_partial or (module.document.is_log and not error.is_like_ir)
        if error.function or not is_noise:
            yield Finding(error.span, error.message)
