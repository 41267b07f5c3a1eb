"""The integer operations that columns go through. Numbers are unsigned, and a poison result is 0.

They run once for each work-item, so they are as bare as can be. A test holds them to `semantics`.
"""

import operator
from collections.abc import Callable
from functools import partial

from wavelens.caches import bounded_cache

_ORDERINGS = {"lt": operator.lt, "le": operator.le, "gt": operator.gt, "ge": operator.ge}
COMPARISONS = frozenset({"eq", "ne", *(sign + name for sign in "us" for name in _ORDERINGS)})


def signed(value: int, bits: int) -> int:
    is_negative = value >> (bits - 1)
    return value - (1 << bits) if is_negative else value


def _quotient(a: int, b: int) -> int:
    """Rounded towards zero."""
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1) if b else 0


def _bit_field(value: int, start: int, width: int) -> int:
    mask = (1 << (width % 32)) - 1
    return (value >> (start % 32)) & mask


@bounded_cache(64)
def operations(bits: int) -> dict[str, Callable[..., int]]:
    """By name, for operands of that width. The caller cuts each result to the width that it needs."""
    s = partial(signed, bits=bits)
    half = 1 << bits - 1

    def ordering(test: Callable[[int, int], bool], flip: int) -> Callable[[int, int], int]:
        return lambda a, b: test(a ^ flip, b ^ flip)

    return {
        "add": operator.add,
        "sub": operator.sub,
        "mul": operator.mul,
        "and": operator.and_,
        "or": operator.or_,
        "xor": operator.xor,
        "shl": lambda a, b: a << b if b < bits else 0,
        "lshr": lambda a, b: a >> b if b < bits else 0,
        "ashr": lambda a, b: s(a) >> b if b < bits else 0,
        "udiv": lambda a, b: a // b if b else 0,
        "urem": lambda a, b: a % b if b else 0,
        "sdiv": lambda a, b: _quotient(s(a), s(b)),
        "srem": lambda a, b: s(a) - s(b) * _quotient(s(a), s(b)),
        "eq": operator.eq,
        "ne": operator.ne,
        **{f"u{name}": test for name, test in _ORDERINGS.items()},
        **{f"s{name}": ordering(test, half) for name, test in _ORDERINGS.items()},
        "zext": int,
        "trunc": int,
        "sext": s,
        "select": lambda condition, a, b: a if condition else b,
        "llvm.umin": min,
        "llvm.umax": max,
        "llvm.smin": lambda a, b: min(s(a), s(b)),
        "llvm.smax": lambda a, b: max(s(a), s(b)),
        "llvm.abs": lambda a, _: abs(s(a)),
        "llvm.usub.sat": lambda a, b: max(a - b, 0),
        "llvm.uadd.sat": lambda a, b: min(a + b, 2 * half - 1),
        "llvm.ctpop": int.bit_count,
        "llvm.ctlz": lambda a, _: bits - a.bit_length(),
        "llvm.cttz": lambda a, _: (a & -a).bit_length() - 1 if a else bits,
        "llvm.bitreverse": lambda a: int(f"{a:0{bits}b}"[::-1], 2),
        "llvm.fshl": lambda a, b, n: (a << bits | b) << n % bits >> bits,
        "llvm.fshr": lambda a, b, n: (a << bits | b) >> n % bits,
        "ubfe": _bit_field,
        "mul.u24": lambda a, b: (a & 0xFFFFFF) * (b & 0xFFFFFF),
        "mul.i24": lambda a, b: signed(a & 0xFFFFFF, 24) * signed(b & 0xFFFFFF, 24),
    }


_UNARY = ("zext", "trunc", "sext", "llvm.ctpop", "llvm.bitreverse")
_TERNARY = ("select", "llvm.fshl", "llvm.fshr", "ubfe")
OPERAND_COUNTS = {name: 1 if name in _UNARY else 3 if name in _TERNARY else 2 for name in operations(32)}
