"""Whether metadata such as `!range` suits the instruction that it is attached to."""

import re
from collections.abc import Iterator

from wavelens.ir.constants import IntConstant
from wavelens.ir.scope import Scope
from wavelens.ir.slips.slip import Slip, Topic
from wavelens.syntax.near_misses import is_one_slip_from
from wavelens.syntax.nodes import AttachmentNode, Kind, Node, StatementNode
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import IntType, PointerType

_CALLS = ("call", "invoke")
_OPCODES_THAT_TAKE = {
    "range": ("load", *_CALLS),
    "nonnull": ("load",),
    "align": ("load",),
    "dereferenceable": ("load", "inttoptr"),
    "dereferenceable_or_null": ("load", "inttoptr"),
    "invariant.group": ("load", "store"),
    "tbaa": ("load", "store", "atomicrmw", "cmpxchg", "va_arg", "call"),
    "noalias.addrspace": ("load", "store", "atomicrmw", "cmpxchg", "call"),
}
_OF_POINTERS = ("nonnull", "align", "dereferenceable", "dereferenceable_or_null")


def attachment_slips(statement: Statement) -> Iterator[Slip]:
    node = statement.node
    if node.kind is not Kind.INSTRUCTION or "%" in node.type.text:
        return
    for attachment in node.attachments:
        kind = attachment.kind
        if node.opcode not in _OPCODES_THAT_TAKE.get(kind, (node.opcode,)):
            fault = f"`!{kind}` cannot be on `{node.opcode}`"
        elif kind in _OF_POINTERS and not isinstance(node.type, PointerType):
            fault = f"`!{kind}` is for pointers, not for `{node.type}`"
        elif kind == "range" and not isinstance(node.type.scalar, IntType):
            fault = f"`!range` is for integers, not for `{node.type}`"
        elif kind == "fpmath" and isinstance(node.type.scalar, IntType | PointerType):
            fault = f"`!fpmath` needs a floating-point result, not `{node.type}`"
        else:
            continue
        yield Slip(Topic.OPERAND, *statement.offsets(attachment.value), fault)


def attachments_to_look_up(node: StatementNode) -> list[AttachmentNode]:
    """Those that may be wrong for what their node holds."""
    attachments = node.attachments if node.kind is Kind.INSTRUCTION else ()
    return [
        each for each in attachments if each.kind in ("range", "mmra") or is_one_slip_from(each.kind, "dbg")
    ]


def attached_node_slips(statement: Statement, scope: Scope) -> Iterator[Slip]:
    # A dump's numbers are matched to its module's by a guess, which is too weak a ground for an error.
    for each in () if scope.module.is_partial else attachments_to_look_up(statement.node):
        if each.kind == "range":
            yield from _range_slips(statement, each.value, scope)
        elif each.kind == "mmra":
            if (scope.metadata_text(statement.slice(each.value)) or "").endswith(")"):
                yield Slip(Topic.OPERAND, *statement.offsets(each.value), "`!mmra` takes a tuple of tags")
        elif _is_lone_inlined_location(statement.slice(each.value), scope):
            start = statement.text.rindex(f"!{each.kind}", 0, statement.offset(each.value.start))
            message = f"a location is attached as `!dbg`, not as `!{each.kind}`"
            yield Slip(Topic.OPERAND, start, start + len(each.kind) + 1, message)


def _is_lone_inlined_location(reference: str, scope: Scope) -> bool:
    """LLVM lets any other location be attached under any name."""
    if "inlinedAt: !" not in (scope.metadata_text(reference) or "") or not reference[1:].isdigit():
        return False
    uses = re.compile(rf"{reference}\b(?!\s*=)")
    return sum(bool(uses.search(each.text)) for each in scope.statements_with(reference)) == 1


def _range_slips(statement: Statement, attached: Node, scope: Scope) -> Iterator[Slip]:
    node = statement.node
    elements = scope.metadata(statement, "range")
    if elements is None or "%" in node.type.text:
        return
    bounds = [each for each in elements if isinstance(each, IntConstant)]
    if not elements or len(elements) % 2 or any(not isinstance(each.type, IntType) for each in elements):
        fault = "a `!range` holds pairs of integers"
    elif other := next((each.type for each in bounds if each.type is not node.type.scalar), None):
        fault = f"this `!range` is of `{other}`, and the value of `{node.type.scalar}`"
    elif any(lower.value == upper.value for lower, upper in zip(bounds[::2], bounds[1::2], strict=False)):
        fault = "the bounds of a `!range` must differ"
    else:
        return
    yield Slip(Topic.OPERAND, *statement.offsets(attached), fault)
