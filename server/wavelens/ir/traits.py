"""What a function has in it, in brief, so that the rules that look for something else can be skipped.

A trait is an opcode such as `"alloca"`, in an instruction or a constant expression, or one of those below.
"""

from wavelens.caches import bounded_cache
from wavelens.ir.function import Function
from wavelens.ir.typecheck.constant_types import operands_within
from wavelens.syntax import types
from wavelens.syntax.nodes import Form, Role
from wavelens.syntax.statement import Shape

BRANCHES = "several blocks, or an instruction that names one"
CONVENTION = "a calling convention other than ccc"
CONVERGENCE_TOKEN = "an operand bundle, or a value of type token"
FUNCTION_CALL = "a call to anything but an intrinsic"
GLOBAL = "a use of a global other than as a callee"
INLINE_ASM = "a call to inline assembly"
IRREGULARITY = "a name that may be undefined, doubled, misnumbered or used early, or an open last block"
MUSTTAIL = "a musttail call"
SYNC_SCOPE = "an instruction that names a sync scope"


def traits_of(function: Function) -> frozenset[str]:
    traits = set[str]().union(
        *map(_traits_of_shape, {each.statement.shape for each in function.instructions})
    )
    blocks = function.blocks
    if len(blocks) > 1:
        traits.add(BRANCHES)
    if function.calling_convention != "ccc":
        traits.add(CONVENTION)
    for call in function.calls:
        if not (call.callee_name or "").startswith("llvm."):
            traits.add(FUNCTION_CALL)
            break
    if (
        function.forward_users
        or function.redefinitions
        or function.misnumbered
        or function.annotations
        or function.debug_calls
        or not (blocks and blocks[-1].terminator)
    ):
        traits.add(IRREGULARITY)
    return frozenset(traits)


@bounded_cache(8192)
def _traits_of_shape(shape: Shape) -> frozenset[str]:
    node = shape.node
    values = [operand.value for operand in operands_within(node)]
    globals_named = sum(mention.role is Role.GLOBAL for mention in node.mentions)
    is_there = {
        shape.opcode: True,
        BRANCHES: any(mention.role is Role.BLOCK for mention in node.mentions),
        CONVERGENCE_TOKEN: bool(node.bundles) or shape.type is types.TOKEN,
        GLOBAL: globals_named > (shape.callee_hole >= 0),
        INLINE_ASM: node.callee is not None and node.callee.form is Form.INLINE_ASM,
        MUSTTAIL: node.tail_marker == "musttail",
        SYNC_SCOPE: node.sync_scope is not None,
    }
    expressions = (value.word for value in values if value.form is Form.EXPRESSION)
    return frozenset((*filter(is_there.get, is_there), *expressions))
