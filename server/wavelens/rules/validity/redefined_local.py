from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.validity.support.numbering import name_span


@function_check(Severity.ERROR, for_any_target=True, needs=[traits.IRREGULARITY])
def redefined_local(facts: Facts) -> Iterator[Finding]:
    """A function defines the same name twice.

    Arguments, results and labels share one set of names, and each is defined exactly once. A note points at
    the first definition, which is the one that uses resolve to.

    GPUs: all, and files for other targets.

    Not when: the name is a number, which `misnumbered-value` reports, or the first definition is in a
    function header that does not parse.

    Example:
        define i32 @next(i32 %x) {
          %x = add i32 %x, 1
          ret i32 %x
        }
    """
    function = facts.function
    for again in function.redefinitions:
        name = again.name or ""
        first = function.values.get(name) or function.blocks_by_name[name]
        is_guessed = function.prototype.is_broken and first in function.arguments
        if not (name.isdigit() or name == '""' or is_guessed):
            note = Note(name_span(first), f"`%{name}` is first defined here")
            yield Finding(name_span(again), f"`%{name}` is already defined in this function", notes=[note])
