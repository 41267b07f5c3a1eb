"""Which attributes, flags and metadata outlive a change to an instruction."""

from collections.abc import Iterable

from wavelens.rules.rewriting.plan import Splice
from wavelens.syntax.nodes import AttributeNode, Node
from wavelens.syntax.statement import Statement

FAST_MATH_FLAGS = frozenset({"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})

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


def removal(statement: Statement, node: Node) -> Splice:
    """Takes a word away, with the spaces after it."""
    start, end = statement.offsets(node)
    while statement.text[end : end + 1] in (" ", "\t"):
        end += 1
    return Splice(start, end, "")
