"""The types of a call, apart from the names and numbers in it."""

from dataclasses import dataclass

from wavelens.caches import bounded_cache
from wavelens.syntax import types
from wavelens.syntax.nodes import Form
from wavelens.syntax.statement import Shape
from wavelens.syntax.types import FunctionType, Type


@dataclass(frozen=True, slots=True, eq=False)
class CallSignature:
    """Calls that are written alike share one, and it hashes by identity, so it is a cheap key for a cache."""

    opcode: str
    """`call`, `invoke` or `callbr`."""
    result: Type
    arguments: tuple[Type, ...]
    function_type: FunctionType
    """The type that the call states, as a variadic one must, or else the one that it implies."""
    unfixed: tuple[bool, ...]
    """For each argument, whether it is a local value, `undef` or `poison`, none of which is an immediate."""
    is_direct: bool
    """Whether the callee is a function named with `@`."""
    is_inline_asm: bool
    has_bundles: bool


@bounded_cache(4096)
def signature_of(shape: Shape) -> CallSignature:
    node = shape.node
    operands = node.operands[: node.argument_count]
    arguments = tuple(each.type for each in operands)
    stated = node.type_node.type if node.type_node else None
    return CallSignature(
        shape.opcode,
        shape.type,
        arguments,
        stated if isinstance(stated, FunctionType) else types.function(shape.type, arguments),
        tuple(each.value.form is Form.LOCAL or each.value.word in ("undef", "poison") for each in operands),
        is_direct=shape.callee_hole >= 0,
        is_inline_asm=node.callee is not None and node.callee.form is Form.INLINE_ASM,
        has_bundles=bool(node.bundles),
    )
