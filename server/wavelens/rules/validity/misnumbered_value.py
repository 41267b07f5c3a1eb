from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.validity.support.doubts import Doubts
from wavelens.rules.validity.support.numbering import Named, NumberingFault, is_implicit, name_span


@function_check(Severity.ERROR, for_any_target=True, needs=[traits.IRREGULARITY])
def misnumbered_value(facts: Facts) -> Iterator[Finding]:
    """A numbered value or label is out of order.

    Numbers must rise through a function, though they may leave gaps. An argument, a block or a result that
    has no name takes the next number without showing it, and so does an entry block with no label.

    GPUs: all, and files for other targets.

    Not when: the number only clashes with an implicit one that a statement that does not parse may have
    shifted. Numbered globals and types are not checked.

    Example:
        define i32 @next(i32 %0) {
          %1 = add i32 %0, 1
          ret i32 %1
        }
    """
    function = facts.function
    if not (function.misnumbered or function.redefinitions):
        return
    doubts = Doubts(function)
    for fault in doubts.numbering_faults:
        pair = (fault.culprit, fault.neighbour)
        if doubts.has_unsure_numbers and any(map(is_implicit, pair)):
            continue
        note = Note(name_span(fault.neighbour), f"this is `%{fault.neighbour.name}`")
        yield Finding(name_span(fault.culprit), _describe(fault), notes=[note])


def _describe(fault: NumberingFault) -> str:
    name, other = f"`%{fault.culprit.name}`", fault.neighbour
    if fault.is_too_high:
        return f"{name} is out of order: `%{other.name}` comes after it, and numbers must rise"
    lowest = f"`%{int(other.name or '') + 1}`"
    if is_implicit(other):
        return f"{name} must be {lowest} or higher: {_unnamed(other)} is `%{other.name}`"
    if other.name == fault.culprit.name:
        return f"{name} is already defined; the next number is {lowest}"
    return f"{name} must be {lowest} or higher, since it comes after `%{other.name}`"


def _unnamed(named: Named) -> str:
    if isinstance(named, Block):
        return "the block with no label" if named.index else "the entry block, which has no label,"
    return "the unnamed argument" if isinstance(named, Argument) else "the unnamed result above"
