"""The predicates of the wave-wide `icmp` and `fcmp`, which are given by number."""

from wavelens.amdgpu.calls import is_call_to
from wavelens.ir.constants import FloatConstant, IntConstant
from wavelens.ir.instructions import Call
from wavelens.ir.values import Value
from wavelens.syntax.types import I32

# The bits of a float predicate's number are the outcomes for which it holds.
_EQUAL, _GREATER, _LESS, _UNORDERED = 1, 2, 4, 8
_FLOAT = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"),
)
_INTEGER = ("eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle")
_CODES = {
    "fcmp": {name: code for code, name in enumerate(_FLOAT)},
    "icmp": {name: code for code, name in enumerate(_INTEGER, 32)},
}
_OPPOSITES = {"eq": "ne", "ne": "eq", "gt": "le", "le": "gt", "ge": "lt", "lt": "ge"}
_MIRRORS = {"gt": "lt", "lt": "gt", "ge": "le", "le": "ge"}


def predicate_of(call: Call) -> str | None:
    """None if the number is not a predicate of this kind of comparison."""
    code = call.arguments[2].value
    codes = _CODES["icmp" if is_call_to(call, "icmp") else "fcmp"].items()
    return next((name for name, each in codes if isinstance(code, IntConstant) and code.value == each), None)


def is_predicate(opcode: str, predicate: str) -> bool:
    return predicate in _CODES.get(opcode, ())


def code_of(opcode: str, predicate: str) -> IntConstant:
    return IntConstant(I32, _CODES[opcode][predicate])


def opposite(opcode: str, predicate: str) -> str:
    if opcode == "fcmp":
        return _FLOAT[~_FLOAT.index(predicate)]
    return predicate[:-2] + _OPPOSITES[predicate[-2:]]


def mirrored(predicate: str) -> str:
    """The same test of swapped operands."""
    return predicate[:-2] + _MIRRORS.get(predicate[-2:], predicate[-2:])


def holds(predicate: str, left: Value, right: Value) -> bool | None:
    """None unless both are numbers. A denormal may be flushed first, so it gives None too."""
    if isinstance(left, IntConstant) and isinstance(right, IntConstant):
        a, b = (left.signed, right.signed) if predicate[0] == "s" else (left.value, right.value)
        outcome = _EQUAL if a == b else _LESS if a < b else _GREATER
        return bool(_FLOAT.index(f"o{predicate[-2:]}") & outcome)
    if not (isinstance(left, FloatConstant) and isinstance(right, FloatConstant)):
        return None
    x, y = left.value, right.value
    if x.is_nan or y.is_nan:
        outcome = _UNORDERED
    elif x.is_denormal or y.is_denormal:
        return None
    else:
        outcome = (
            _EQUAL if x == y or (x.is_either_zero and y.is_either_zero) else _LESS if x < y else _GREATER
        )
    return bool(_FLOAT.index(predicate) & outcome)
