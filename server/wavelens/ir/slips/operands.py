"""The orderings, alignments, indices, masks and cases that LLVM refuses, though their types fit."""

from collections.abc import Callable, Iterator

from wavelens.ir.constants import IntConstant, VectorConstant, read_constant
from wavelens.ir.slips.slip import Slip, Topic
from wavelens.ir.typecheck.constant_types import all_operands
from wavelens.ir.typecheck.named_types import NamedTypes
from wavelens.syntax import types
from wavelens.syntax.lexing import tokens_in
from wavelens.syntax.nodes import Form, Kind, Node, OperandNode, TypeNode
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import (
    ArrayType,
    FloatType,
    FunctionType,
    IntType,
    StructType,
    Type,
    VectorType,
)

_LARGEST_ALIGNMENT = 1 << 32
_BARRED_ORDERINGS = {
    "load": ("release", "acq_rel"),
    "store": ("acquire", "acq_rel"),
    "fence": ("unordered", "monotonic"),
    "atomicrmw": ("unordered",),
    "cmpxchg": ("unordered",),
}
_BARRED_ON_FAILURE = ("unordered", "release", "acq_rel")
_UNSIZED = (types.VOID, types.LABEL, types.METADATA, types.TOKEN)

_Faults = Iterator[tuple[Node, str]]


def alignment_fault(text: str) -> str | None:
    is_short = text.isdigit() and len(text) <= len(str(_LARGEST_ALIGNMENT))
    if is_short and int(text).bit_count() == 1 and int(text) <= _LARGEST_ALIGNMENT:
        return None
    return f"an alignment must be a power of two up to 2^32, not {text[:30]}"


def operand_slips(statement: Statement, names: NamedTypes) -> Iterator[Slip]:
    node = statement.node
    if node.kind is Kind.INSTRUCTION and node.opcode in _BARRED_ORDERINGS:
        yield from _ordering_slips(statement)
    for where, message in _faults(statement, names):
        yield Slip(Topic.OPERAND, *statement.offsets(where), message)


def _ordering_slips(statement: Statement) -> Iterator[Slip]:
    node = statement.node
    barred = [
        (_BARRED_ORDERINGS[node.opcode], f"`{node.opcode}`"),
        (_BARRED_ON_FAILURE, "a failed `cmpxchg`"),
    ]
    for place, (ordering, (orderings, what)) in enumerate(zip(node.orderings, barred, strict=False)):
        if ordering in orderings:
            tokens = tokens_in(statement.text, *statement.offsets(node))
            start = [each.start for each in tokens if each.text in node.orderings][place]
            yield Slip(Topic.OPERAND, start, start + len(ordering), f"{what} cannot be `{ordering}`")


def _faults(statement: Statement, names: NamedTypes) -> _Faults:
    node = statement.node
    if node.alignment:
        start = statement.offset(node.alignment.start)
        if statement.text[:start].rstrip().endswith("cc"):
            yield node.alignment, "expected `align` before this number"
        elif fault := alignment_fault(statement.slice(node.alignment)):
            yield node.alignment, fault
    for operand in all_operands(statement):
        value = operand.value
        if value.form is Form.EXPRESSION and value.word == "getelementptr" and value.stated_type:
            yield from _index_faults(statement, value.stated_type, [*value.operands], names)
    if node.kind is Kind.INSTRUCTION and (check := _CHECKS.get(node.opcode)):
        yield from check(statement, names)
    elif node.kind is Kind.VARIABLE and not (
        node.operands or {"external", "extern_weak"} & {*statement.shape.words}
    ):
        yield node.name or node, "a variable needs an initializer, or else `external`"
    elif node.kind is Kind.VARIABLE and node.type in _UNSIZED:
        yield node.type_node or node, f"a variable cannot be `{node.type}`"
    elif node.kind is Kind.ALIAS:
        for aliasee in (each for each in node.operands if each.type in _UNSIZED):
            yield aliasee, f"expected a pointer, not `{aliasee.type}`"
    for parameter in node.parameters:
        if parameter.type is types.VOID:
            yield parameter, "a parameter cannot be `void`"
    for type_node in node.fixed:
        if isinstance(type_node, TypeNode) and (fault := _type_fault(type_node.type)):
            yield type_node, fault


def _type_fault(type: Type) -> str | None:
    if isinstance(type, VectorType) and type.count == 0:
        return "a vector must have at least one element"
    if isinstance(type, VectorType) and (type.element in _UNSIZED or type.element.text[0] in "<[{"):
        return f"a vector cannot hold `{type.element}`"
    if isinstance(type, ArrayType) and type.element in _UNSIZED:
        return f"an array cannot hold `{type.element}`"
    if isinstance(type, StructType) and types.VOID in type.fields:
        return "a struct cannot hold `void`"
    return None


def _access(statement: Statement, names: NamedTypes) -> _Faults:
    node, opcode = statement.node, statement.shape.opcode
    where = node.operation or node
    value = {"load": node.type_node, "store": node.operands[0]}.get(opcode) or node.operands[1]
    if opcode in ("load", "store"):
        is_marked = "atomic" in statement.shape.words
        if is_marked != bool(node.orderings):
            need = (
                "an ordering, such as `monotonic`" if is_marked else "`atomic` after it to have an ordering"
            )
            yield where, f"`{opcode}{' atomic' if is_marked else ''}` needs {need}"
        elif is_marked and not node.alignment:
            yield where, f"`{opcode} atomic` needs an `align`"
    if value.type in _UNSIZED or isinstance(value.type, FunctionType):
        yield value, f"`{opcode}` needs a type that has a size, not `{value.type}`"
    elif node.orderings and (fault := _atomic_type_fault(statement, names.plain(value.type))):
        yield value, fault


def _atomic_type_fault(statement: Statement, type: Type) -> str | None:
    opcode, words = statement.shape.opcode, statement.shape.words
    if opcode == "cmpxchg" and isinstance(type, FloatType | VectorType):
        return f"`cmpxchg` takes integers or pointers, not `{type}`"
    if isinstance(type, ArrayType | StructType) or type.text.startswith("%"):
        return f"`{type}` cannot be accessed atomically"
    is_on_floats = opcode != "atomicrmw" or words[-1].startswith("f")
    if isinstance(type, VectorType) and not is_on_floats and "elementwise" not in words:
        return f"`atomicrmw {words[-1]}` takes no vectors"
    scalar = type.scalar
    if isinstance(scalar, IntType | FloatType):
        bits = scalar.bits * (type.count if isinstance(type, VectorType) else 1)
        if bits < 8 or bits.bit_count() != 1:
            return f"an atomic's size must be a power of two in bytes, and `{type}` has {bits} bits"
    return None


def _alloca(statement: Statement, names: NamedTypes) -> _Faults:
    allocated = statement.node.type_node
    if allocated and allocated.type in _UNSIZED:
        yield allocated, f"`alloca` needs a type that has a size, not `{allocated.type}`"


def _getelementptr(statement: Statement, names: NamedTypes) -> _Faults:
    node = statement.node
    assert node.type_node
    if node.type_node.type in _UNSIZED and len(node.operands) > 1:
        yield node.type_node, f"`getelementptr` needs a type that has a size, not `{node.type_node.type}`"
    yield from _index_faults(statement, node.type_node.type, [*node.operands], names)


def _index_faults(
    statement: Statement, type: Type, operands: list[OperandNode], names: NamedTypes
) -> _Faults:
    """The first index steps over the type, and each later one goes into it."""
    for index in operands[2:]:
        body = names.body(type)
        if isinstance(body, ArrayType | VectorType):
            type = body.element
            continue
        if not isinstance(body, StructType):
            yield index, f"this index is one too many: `{type}` has no members to pick from"
            return
        field = read_constant(statement, index)
        field = field.elements[0] if isinstance(field, VectorConstant) else field
        if not (isinstance(field, IntConstant) and field.type is types.I32):
            if index.value.form is not Form.EXPRESSION and "%" not in index.type.text:
                yield index, f"a field of `{type}` is picked by a constant `i32`"
            return
        if field.value >= len(body.fields):
            yield index, f"`{type}` has no field {field.signed}; it has {len(body.fields)}, counted from 0"
            return
        type = body.fields[field.value]


def _shufflevector(statement: Statement, names: NamedTypes) -> _Faults:
    source, _, mask = statement.node.operands
    if mask.value.form is Form.LOCAL:
        yield mask.value, "the mask of a `shufflevector` must be a constant"
    if not isinstance(source.type, VectorType):
        return
    count = 2 * source.type.count
    for element in mask.value.operands:
        index = read_constant(statement, element)
        if isinstance(index, IntConstant) and index.value >= count:
            yield element.value, f"the two vectors have elements 0 to {count - 1}, not {index.signed}"


def _switch(statement: Statement, names: NamedTypes) -> _Faults:
    seen = set()
    for case in statement.node.operands[1:]:
        value = read_constant(statement, case)
        if case.value.form is Form.LOCAL or case.value.word in ("poison", "undef"):
            yield case.value, "a case must be a constant integer"
        elif isinstance(value, IntConstant) and value in seen:
            yield case.value, f"this `switch` already has a case {value.text}"
        seen.add(value)


def _call(statement: Statement, names: NamedTypes) -> _Faults:
    node = statement.node
    if node.callee and node.callee.form in (Form.NUMBER, Form.BYTES, Form.AGGREGATE, Form.SPLAT):
        yield node.callee, "expected a function to call"
    for argument in node.operands:
        if argument.type is types.VOID:
            yield argument, "an argument cannot be `void`"


_CHECKS: dict[str, Callable[[Statement, NamedTypes], _Faults]] = {
    **dict.fromkeys(("load", "store", "atomicrmw", "cmpxchg"), _access),
    "alloca": _alloca,
    "call": _call,
    "getelementptr": _getelementptr,
    "shufflevector": _shufflevector,
    "switch": _switch,
}
