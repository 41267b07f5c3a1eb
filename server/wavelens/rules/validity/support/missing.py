"""Tells the names that an excerpt leaves out from those that are mistyped."""

from wavelens.ir.scope import Scope
from wavelens.ir.unresolved import unresolved_symbols
from wavelens.rules.rule import SegmentFacts
from wavelens.text.span import SegmentSpan

Missing = dict[str, list[SegmentSpan]]

_MOST_MISTYPED_NODES = 4


def missing_symbols(facts: SegmentFacts) -> Missing:
    """The uses of each name that the module does not define. A pass's dump is not expected to define any."""
    uses: Missing = {}
    for key, span in () if facts.scope.module.is_partial else unresolved_symbols(facts.outline, facts.scope):
        uses.setdefault(key, []).append(span)
    return uses


def lacks_much_metadata(missing: Missing) -> bool:
    """More than slips would explain, as when only some of the metadata was pasted along."""
    return sum(key[0] == "!" for key in missing) > _MOST_MISTYPED_NODES


def is_cut_out(missing: Missing, scope: Scope) -> bool:
    return scope.excerpt_start is not None or lacks_much_metadata(missing)
