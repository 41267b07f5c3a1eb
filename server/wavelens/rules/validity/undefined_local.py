from collections.abc import Iterator
from difflib import get_close_matches
from itertools import islice

from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.function import Function
from wavelens.ir.sites import Reference
from wavelens.ir.unresolved import unresolved_locals
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.repeats import at_first
from wavelens.syntax.nodes import Role

_MAX_SUGGESTIONS = 10
_MAX_CANDIDATES = 300
_MAX_NAME_LENGTH = 100


@function_check(Severity.ERROR, for_any_target=True, needs=[traits.BRANCHES, traits.IRREGULARITY])
def undefined_local(facts: Facts) -> Iterator[Finding]:
    """A value or a label is used, but the function does not define it.

    A label used as a value, or a value as a label, counts too. Each name is reported once, at its first use,
    with the other uses as notes.

    GPUs: all, and files for other targets.

    Not when: a statement that does not parse may define the name, the function has no closing brace yet, or
    a definition with a doubled or out-of-order name looks like a slip for this one.

    Example:
        define i32 @twice(i32 %count) {
          %sum = add i32 %count, %cuont
          ret i32 %sum
        }
    """
    function = facts.function
    unresolved: dict[tuple[str, bool], list[Reference]] = {}
    for use in unresolved_locals(function):
        unresolved.setdefault((use.name, use.role is Role.BLOCK), []).append(use)
    doubts = Doubts(function)
    for count, ((name, _), uses) in enumerate(unresolved.items()):
        if doubts.may_be_defined(name) or doubts.is_ambiguous(name) or doubts.account_for(name):
            continue
        message = _describe(function, name, uses[0], suggest=count < _MAX_SUGGESTIONS)
        yield at_first([use.span for use in uses], message, f"`%{name}` is used here too")


def _describe(function: Function, name: str, use: Reference, suggest: bool) -> str:
    is_block = use.role is Role.BLOCK
    if name in function.values:
        return f"`%{name}` is a value, not a label"
    if name in function.blocks_by_name:
        return f"`%{name}` is a label, not a value"
    message = f"{'the label ' * is_block}`%{name}` is not defined in this function"
    if not suggest or name.isdigit() or len(name) > _MAX_NAME_LENGTH:
        return message
    fitting = (each for each, value in function.values.items() if value.type is use.type)
    alike = (
        each
        for each in (function.blocks_by_name if is_block else fitting)
        if abs(len(each) - len(name)) < 3 and not each.isdigit() and f"%{each}" != use.site.key
    )
    nearest = get_close_matches(name, list(islice(alike, _MAX_CANDIDATES)), n=1, cutoff=0.7)
    return f"{message}; did you mean `%{nearest[0]}`?" if nearest else message
