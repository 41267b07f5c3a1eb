"""The types that each operation takes."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from wavelens.ir.typecheck.named_types import NamedTypes
from wavelens.syntax import types
from wavelens.syntax.nodes import Node, OperandNode, StatementNode
from wavelens.syntax.types import FloatType, FunctionType, IntType, PointerType, Type, VectorType


class TypeFault(NamedTuple):
    node: Node
    message: str


class _Sort(NamedTuple):
    """A class of types that an operand may have, such as integers and vectors of them."""

    phrase: str
    scalars: tuple[type[Type], ...]
    allows_vectors: bool = True

    def has(self, type: Type) -> bool:
        return isinstance(type.scalar if self.allows_vectors else type, self.scalars)


_INTEGERS = _Sort("integers", (IntType,))
_FLOATS = _Sort("floating-point values", (FloatType,))
_POINTERS = _Sort("pointers", (PointerType,))
_INDEX = _Sort("an integer index", (IntType,), allows_vectors=False)
_ADDRESS = _Sort("a pointer", (PointerType,), allows_vectors=False)
_VECTOR = _Sort("a vector", (VectorType,), allows_vectors=False)

_OPERANDS: dict[str, tuple[_Sort | None, ...]] = {
    **dict.fromkeys(("add", "sub", "mul", "udiv", "sdiv", "urem", "srem"), (_INTEGERS,)),
    **dict.fromkeys(("shl", "lshr", "ashr", "and", "or", "xor"), (_INTEGERS,)),
    **dict.fromkeys(("fneg", "fadd", "fsub", "fmul", "fdiv", "frem", "fcmp"), (_FLOATS,)),
    **dict.fromkeys(("load", "cmpxchg", "atomicrmw", "indirectbr"), (_ADDRESS,)),
    "icmp": (_Sort("integers or pointers", (IntType, PointerType)),),
    "store": (None, _ADDRESS),
    "switch": (_Sort("an integer", (IntType,), allows_vectors=False),),
    "alloca": (_Sort("an integer count", (IntType,), allows_vectors=False),),
    "getelementptr": (_Sort("a pointer", (PointerType,)),),
    "extractelement": (_VECTOR, _INDEX),
    "insertelement": (_VECTOR, None, _INDEX),
    "shufflevector": (_VECTOR, _VECTOR, _VECTOR),
}
_CASTS = {
    **dict.fromkeys(("trunc", "zext", "sext"), (_INTEGERS, _INTEGERS)),
    **dict.fromkeys(("fptrunc", "fpext"), (_FLOATS, _FLOATS)),
    **dict.fromkeys(("fptoui", "fptosi"), (_FLOATS, _INTEGERS)),
    **dict.fromkeys(("uitofp", "sitofp"), (_INTEGERS, _FLOATS)),
    **dict.fromkeys(("ptrtoint", "ptrtoaddr"), (_POINTERS, _INTEGERS)),
    "inttoptr": (_INTEGERS, _POINTERS),
    "addrspacecast": (_POINTERS, _POINTERS),
}
_FLOAT_ATOMICS = frozenset({"fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"})
_INTEGER_ATOMICS = frozenset({"add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"})

Faults = Iterator[TypeFault]


def operation_faults(node: StatementNode, names: NamedTypes) -> Faults:
    """Only the first fault is worth reporting, since each check takes the earlier ones for granted."""
    if node.name and node.type is types.VOID:
        what = "a call that returns `void`" if node.callee else f"`{node.opcode}`"
        yield TypeFault(node.name, f"{what} has no result to name")
    for operand, sort in zip(node.operands, _OPERANDS.get(node.opcode, ()), strict=False):
        if sort and not sort.has(names.plain(operand.type)):
            yield _wrong(operand, f"`{node.opcode}` takes {sort.phrase}")
    if check := _CHECKS.get(node.opcode):
        yield from check(node, names)


def _wrong(operand: OperandNode, demand: str) -> TypeFault:
    return TypeFault(operand.type_node or operand, f"{demand}, not `{operand.type}`")


def _expect(operand: OperandNode, wanted: Type, subject: str, names: NamedTypes) -> Faults:
    if names.differ(operand.type, wanted):
        yield _wrong(operand, f"{subject} must be `{wanted}`")


def _length(type: Type) -> tuple[int, bool] | None:
    return (type.count, type.scalable) if isinstance(type, VectorType) else None


def _branch(node: StatementNode, names: NamedTypes) -> Faults:
    for condition in node.operands:
        yield from _expect(condition, types.I1, "the condition", names)


def _switch(node: StatementNode, names: NamedTypes) -> Faults:
    for case in node.operands[1:]:
        yield from _expect(case, node.operands[0].type, "each case", names)


def _select(node: StatementNode, names: NamedTypes) -> Faults:
    condition, first, second = node.operands
    if names.differ(first.type, second.type):
        message = f"the two values of a `select` must have one type, not `{first.type}` and `{second.type}`"
        yield TypeFault(second.type_node or second, message)
    is_per_element = _length(names.plain(condition.type))
    wanted = names.plain(first.type).with_scalar(types.I1) if is_per_element else types.I1
    yield from _expect(condition, wanted, "the condition", names)


def _cmpxchg(node: StatementNode, names: NamedTypes) -> Faults:
    yield from _expect(node.operands[2], node.operands[1].type, "the new value", names)


def _atomicrmw(node: StatementNode, names: NamedTypes) -> Faults:
    operator, value = node.leading[-1].word, node.operands[1]
    sort = _FLOATS if operator in _FLOAT_ATOMICS else _INTEGERS if operator in _INTEGER_ATOMICS else None
    if sort and not sort.has(names.plain(value.type)):
        yield _wrong(value, f"`atomicrmw {operator}` takes {sort.phrase}")


def _getelementptr(node: StatementNode, names: NamedTypes) -> Faults:
    lengths = set()
    for place, operand in enumerate(node.operands):
        type = names.plain(operand.type)
        if place and not _INTEGERS.has(type):
            yield _wrong(operand, "an index must be an integer")
        lengths.add(_length(type))
        if len(lengths - {None}) > 1:
            yield TypeFault(operand.type_node or operand, "the vector operands must all have one length")


def _insertelement(node: StatementNode, names: NamedTypes) -> Faults:
    vector, element, _ = node.operands
    yield from _expect(element, names.plain(vector.type).scalar, "the element", names)


def _shufflevector(node: StatementNode, names: NamedTypes) -> Faults:
    first, second, mask = node.operands
    yield from _expect(second, first.type, "the second vector", names)
    yield from _expect(mask, names.plain(mask.type).with_scalar(types.I32), "the mask", names)


def _member(node: StatementNode, names: NamedTypes) -> Faults:
    aggregate, *inserted = node.operands
    type = aggregate.type
    for index in node.indices:
        outer, type = type, types.member(names.body(type), index)
        if type is types.UNKNOWN:
            yield TypeFault(aggregate.type_node or aggregate, f"`{outer}` has no member {index}")
    for value in inserted:
        yield from _expect(value, type, "the member", names)


def _call(node: StatementNode, names: NamedTypes) -> Faults:
    stated = node.type_node.type if node.type_node else None
    if not isinstance(stated, FunctionType):
        return
    wanted, given = len(stated.parameters), node.argument_count
    if given < wanted or (given > wanted and not stated.variadic):
        count = f"{'at least ' * stated.variadic}{wanted} argument{'s' * (wanted != 1)}"
        yield TypeFault(node.argument_list or node, f"`{stated}` takes {count}, not {given}")
    for number, (argument, type) in enumerate(zip(node.operands, stated.parameters, strict=False), 1):
        yield from _expect(argument, type, f"argument {number}", names)


def _cast(node: StatementNode, names: NamedTypes) -> Faults:
    source = node.operands[0].type
    plain = names.plain(source), names.plain(node.type)
    reason = _bitcast_obstacle(*plain) if node.opcode == "bitcast" else _cast_obstacle(node.opcode, *plain)
    if reason:
        message = f"`{node.opcode}` cannot turn `{source}` into `{node.type}`: {reason}"
        yield TypeFault(node.type_node or node, message)


def _cast_obstacle(opcode: str, source: Type, result: Type) -> str | None:
    takes, gives = _CASTS[opcode]
    if not (takes.has(source) and gives.has(result)):
        return f"it turns {takes.phrase} into {gives.phrase}"
    if _length(source) != _length(result):
        return "the number of elements must stay the same"
    if opcode == "addrspacecast" and source is result:
        return "the address spaces must differ"
    growth = (_bits(result.scalar) or 0) - (_bits(source.scalar) or 0)
    if opcode.endswith("trunc") and growth >= 0:
        return "the result must be narrower"
    return "the result must be wider" if opcode.endswith("ext") and growth <= 0 else None


def _bitcast_obstacle(source: Type, result: Type) -> str | None:
    if _POINTERS.has(source) and _POINTERS.has(result):
        return "that takes `addrspacecast`" if source.scalar is not result.scalar else None
    if _POINTERS.has(source) and _INTEGERS.has(result):
        return "that takes `ptrtoint`"
    if _INTEGERS.has(source) and _POINTERS.has(result):
        return "that takes `inttoptr`"
    before, after = _bits(source), _bits(result)
    if before and after and before != after:
        return f"one has {before} bits and the other {after}"
    if (before and _POINTERS.has(result)) or (after and _POINTERS.has(source)):
        return "only a pointer can be cast to or from a pointer"
    return None


def _bits(type: Type) -> int | None:
    scalar = type.scalar
    count = type.count if isinstance(type, VectorType) else 1
    return scalar.bits * count if isinstance(scalar, IntType | FloatType) else None


_CHECKS: dict[str, Callable[[StatementNode, NamedTypes], Faults]] = {
    **dict.fromkeys((*_CASTS, "bitcast"), _cast),
    **dict.fromkeys(("call", "invoke", "callbr"), _call),
    **dict.fromkeys(("extractvalue", "insertvalue"), _member),
    "br": _branch,
    "switch": _switch,
    "select": _select,
    "cmpxchg": _cmpxchg,
    "atomicrmw": _atomicrmw,
    "getelementptr": _getelementptr,
    "insertelement": _insertelement,
    "shufflevector": _shufflevector,
}
