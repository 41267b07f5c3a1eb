"""What a function or a segment has in it, in brief. Rules that look for something else are skipped.

Beside those below, a function's traits are the names of its string attributes, and its opcodes, such as
`"alloca"`, in instructions and constant expressions. A segment's are the kinds of its top-level statements.
"""

from wavelens.caches import bounded_cache
from wavelens.ir.function import Function
from wavelens.ir.scope import Scope
from wavelens.ir.slips.screening import suspects_in
from wavelens.ir.symbols import states_a_convention
from wavelens.ir.typecheck.constant_types import operands_within
from wavelens.ir.unresolved import may_lack_symbols
from wavelens.syntax import types
from wavelens.syntax.nodes import Form, Kind, Role
from wavelens.syntax.outline import Outline
from wavelens.syntax.statement import Shape

AMDGPU_INTRINSIC = "a call to an intrinsic of AMDGPU"
BRANCHES = "several blocks, or an instruction that names one"
CALL_CONVENTION = "a call that states a calling convention"
CONVENTION = "a header that states a calling convention"
CONVERGENCE_TOKEN = "an operand bundle, or a value of type token"
FUNCTION_CALL = "a call to anything but an intrinsic"
GENERIC_INTRINSIC = "a call to an intrinsic of LLVM's own"
GLOBAL = "a use of a global other than as a callee"
INLINE_ASM = "a call to inline assembly"
INREG = "a call that passes an argument `inreg`"
IRREGULARITY = "a name that may be undefined, doubled, misnumbered or used early, or an open last block"
MUSTTAIL = "a musttail call"
RARE_POINTER = "a pointer to one of the address spaces for buffers, or to a higher one"
SYNC_SCOPE = "an instruction that names a sync scope"
UNNAMED_CALLEE = "an indirect call, or one to inline assembly"
WIDE_FLOAT = "a float of more than 64 bits"

COMMENTED_OPTIONS = "a RUN line or a `wavelens:` comment"
FILECHECK = "a place in a file that runs FileCheck"
MISSING_SYMBOL = "a use of a name that the module may lack"
REDEFINITION = "a definition that may not be the only one of its name"
SLIP = "a statement that may have a slip"
SYNTAX_ERROR = "text that does not parse"
TARGET_CPU = "a `target-cpu` attribute"

_FIRST_BUFFER_SPACE = 7


def traits_of(function: Function) -> frozenset[str]:
    shapes = {each.statement.shape for each in function.instructions}
    traits = set(function.attributes.strings).union(
        _traits_of_header(function.header.shape), *map(_traits_of_shape, shapes)
    )
    for name in function.callees:
        if not name.startswith("llvm."):
            traits.add(FUNCTION_CALL)
        else:
            traits.add(AMDGPU_INTRINSIC if name.startswith("llvm.amdgcn.") else GENERIC_INTRINSIC)
    blocks = function.blocks
    if len(blocks) > 1:
        traits.add(BRANCHES)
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


def traits_of_segment(outline: Outline, scope: Scope) -> frozenset[Kind | str]:
    traits: set[Kind | str] = set()
    for _, statement in outline.top_level:
        traits.add(statement.shape.kind)
        if states_a_convention(statement.shape):
            traits.add(CONVENTION)
        if '"target-cpu"' in statement.text:
            traits.add(TARGET_CPU)
    if scope.segment.directives or scope.segment.mentions_wavelens:
        traits.add(COMMENTED_OPTIONS)
    if scope.module.document.checks.runs:
        traits.add(FILECHECK)
    if not scope.module.is_partial and may_lack_symbols(outline, scope):
        traits.add(MISSING_SYMBOL)
    scope.consulted.update(scope.segment.keys)
    if len(outline.top_level) > 1 or any(map(scope.module.may_define_twice, scope.segment.keys)):
        traits.add(REDEFINITION)
    if suspects_in(outline):
        traits.add(SLIP)
    if outline.errors:
        traits.add(SYNTAX_ERROR)
    return frozenset(traits)


@bounded_cache(8192)
def _traits_of_header(shape: Shape) -> frozenset[str]:
    of_types = frozenset[str]().union(*(_traits_of_type(each.type) for each in shape.node.parameters))
    return of_types | {CONVENTION} if states_a_convention(shape) else of_types


@bounded_cache(8192)
def _traits_of_shape(shape: Shape) -> frozenset[str]:
    node = shape.node
    operands = list(operands_within(node))
    is_there = {
        shape.opcode: True,
        BRANCHES: any(mention.role is Role.BLOCK for mention in node.mentions),
        CALL_CONVENTION: shape.is_call and states_a_convention(shape),
        CONVERGENCE_TOKEN: bool(node.bundles) or shape.type is types.TOKEN,
        GLOBAL: bool(shape.global_holes),
        INLINE_ASM: node.callee is not None and node.callee.form is Form.INLINE_ASM,
        INREG: shape.is_call and any(each.word == "inreg" for each in node.all_attributes),
        MUSTTAIL: node.tail_marker == "musttail",
        SYNC_SCOPE: node.sync_scope is not None,
        UNNAMED_CALLEE: shape.is_call and shape.callee_hole < 0,
    }
    expressions = [each.value.word for each in operands if each.value.form is Form.EXPRESSION]
    of_types = map(_traits_of_type, {shape.type, *[each.type for each in operands]})
    return frozenset(filter(is_there.get, is_there)).union(expressions, *of_types)


def _traits_of_type(type: types.Type) -> tuple[str, ...]:
    scalar = type.scalar
    if isinstance(scalar, types.FloatType) and scalar.bits > 64:
        return (WIDE_FLOAT,)
    space = scalar.address_space if isinstance(scalar, types.PointerType) else 0
    return (RARE_POINTER,) if isinstance(space, str) or space >= _FIRST_BUFFER_SPACE else ()
