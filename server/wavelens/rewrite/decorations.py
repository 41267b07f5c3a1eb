"""Which attributes, flags and metadata outlive a change to an instruction."""

from wavelens.ir.instructions import Call
from wavelens.ir.splices import Splice, drop_flags, replace_flag, set_tail_marker
from wavelens.syntax.types import FloatType, Type

_FAST_BUT_FOR_NINF = "reassoc nnan nsz arcp contract afn"

VALUE_PROMISES = frozenset(
    {"noundef", "range", "nofpclass", "nonnull", "align", "dereferenceable", "dereferenceable_or_null"}
)
"""Attributes and metadata kinds that promise something about one particular value."""

TYPE_BOUND = VALUE_PROMISES | {"zeroext", "signext", "noalias", "returned"}

CALL_ONLY_METADATA = VALUE_PROMISES | {
    "tbaa",
    "alias.scope",
    "noalias",
    "invariant.load",
    "mmra",
    "prof",
    "callees",
    "callsite",
    "memprof",
    "srcloc",
    "llvm.access.group",
}


def weaken_markers(call: Call, new_type: Type) -> list[Splice]:
    """For a call whose result is no longer the one that its users read.

    Something now follows it, so it cannot be `musttail`. And a number that was finite can overflow in a
    narrower type, so `ninf` goes, from within `fast` too.
    """
    splices = [set_tail_marker(call, "tail")] if call.tail_marker == "musttail" else []
    old, new = call.type.scalar, new_type.scalar
    if isinstance(old, FloatType) and isinstance(new, FloatType) and new.bits < old.bits:
        splices += drop_flags(call, {"ninf"}) + replace_flag(call, "fast", _FAST_BUT_FOR_NINF)
    return splices
