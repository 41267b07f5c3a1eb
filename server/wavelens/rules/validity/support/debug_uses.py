"""Uses of local values inside metadata, which `Instruction.inputs` leaves out."""

from wavelens.caches import bounded_cache
from wavelens.ir.function import Function, Reference
from wavelens.syntax.nodes import Mention, Role
from wavelens.syntax.statement import Shape


def debug_uses(function: Function) -> list[Reference]:
    uses = [
        Reference(call.line, call.statement, mention)
        for call in function.calls
        for mention in _mentions(call.statement.shape)
    ]
    for line, statement in function.annotations:
        uses += (Reference(line, statement, mention) for mention in _mentions(statement.shape))
    return uses


@bounded_cache(4096)
def _mentions(shape: Shape) -> tuple[Mention, ...]:
    return tuple(mention for mention in shape.node.mentions if mention.role is Role.DEBUG_VALUE)
