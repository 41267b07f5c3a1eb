"""Which attributes, flags and metadata outlive a change to an instruction."""

from collections.abc import Iterable

from wavelens.ir.instructions import Call
from wavelens.rewrite.plan import Splice
from wavelens.syntax.nodes import AttributeNode, Node
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import FloatType, Type

FAST_MATH_FLAGS = frozenset({"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})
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


def drop_attributes(
    statement: Statement, nodes: Iterable[AttributeNode], words: frozenset[str]
) -> list[Splice]:
    return [removal(statement, node) for node in nodes if node.word in words]


def drop_metadata(statement: Statement, kinds: frozenset[str]) -> list[Splice]:
    return [Splice(*statement.offsets(each), "") for each in statement.node.attachments if each.kind in kinds]


def weaken_markers(call: Call, new_type: Type) -> list[Splice]:
    """For a call whose result is no longer the one that its users read.

    Something now follows it, so it cannot be `musttail`. And a number that was finite can overflow in a
    narrower type, so `ninf` goes, from within `fast` too.
    """
    statement, splices = call.statement, []
    if call.tail_marker == "musttail":
        assert statement.node.operation
        start = statement.offset(statement.node.operation.start)
        splices.append(Splice(start, start + len("musttail"), "tail"))
    old, new = call.type.scalar, new_type.scalar
    if isinstance(old, FloatType) and isinstance(new, FloatType) and new.bits < old.bits:
        splices += drop_attributes(statement, statement.node.leading, frozenset({"ninf"}))
        fast = (node for node in statement.node.leading if node.word == "fast")
        splices += (Splice(*statement.offsets(node), _FAST_BUT_FOR_NINF) for node in fast)
    return splices


def removal(statement: Statement, node: Node) -> Splice:
    """Takes a word away, with the spaces after it."""
    start, end = statement.offsets(node)
    while statement.text[end : end + 1] in (" ", "\t"):
        end += 1
    return Splice(start, end, "")
