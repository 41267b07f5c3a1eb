"""Operations on the bits of one lane's numbers, for constant folding and for the analyses."""

import math
from collections.abc import Callable
from functools import partial

from wavelens.caches import bounded_cache
from wavelens.ir.floats import FORMATS, FloatBits, FloatFormat
from wavelens.ir.opcodes import DIVISIONS
from wavelens.semantics import float_arithmetic, gpu_integers, integers
from wavelens.semantics.float_arithmetic import bits_of, number_of
from wavelens.semantics.integers import Formula
from wavelens.semantics.width import Width
from wavelens.syntax.types import IntType, Type

Scalar = Callable[..., int | None]
"""From unsigned operands to the unsigned result, or to None if that is poison or the operation undefined."""

_FORMULAS: dict[str, Formula] = {
    **integers.OPERATIONS,
    **integers.COMPARISONS,
    **gpu_integers.OPERATIONS,
    "zext": lambda width, value: value,
    "trunc": lambda width, value: value,
    "freeze": lambda width, value: value,
    "sext": Width.signed,
    "select": Width.choose,
}
_OPERAND_COUNTS = {
    1: "zext trunc sext freeze llvm.ctpop llvm.bitreverse llvm.bswap s.quadmask s.wqm s.bitreplicate sffbh",
    3: "select llvm.fshl llvm.fshr ubfe sbfe perm alignbit alignbyte sad.u8 sad.hi.u8 sad.u16 msad.u8 lerp",
    4: "bitop3 sdot2 sdot4 sdot8 udot2 udot4 udot8",
    6: "sudot4 sudot8",
}
OPERAND_COUNTS: dict[str, int] = {
    **dict.fromkeys(_FORMULAS, 2),
    **{name: count for count, names in _OPERAND_COUNTS.items() for name in names.split()},
}
"""Every integer operation that is known: opcodes, the predicates of `icmp`, and intrinsics."""


def signed(value: int, bits: int) -> int:
    """Reads an unsigned number in two's complement."""
    return int(Width(bits).signed(value))


@bounded_cache(1024)
def integer_function(name: str, operand_bits: int, result_bits: int, flags: tuple[str, ...] = ()) -> Scalar:
    """For a name in `OPERAND_COUNTS`."""
    result = Width(result_bits)
    width = result if name in gpu_integers.OPERATIONS else Width(operand_bits)
    formula, mask = _FORMULAS[name], result.mask
    conditions = [partial(each, width) for each in integers.poison_conditions(name, flags)]
    if name in DIVISIONS:
        conditions.append(partial(integers.division_is_undefined, name, width))
    if name == "trunc":
        conditions = [partial(integers.truncation_is_poison, flag, width, result) for flag in flags]
    if not conditions:
        return lambda *operands: formula(width, *operands) & mask

    def function(*operands: int) -> int | None:
        for is_poison in conditions:
            if is_poison(*operands):
                return None
        return int(formula(width, *operands) & mask)

    return function


@bounded_cache(1024)
def float_function(name: str, operand: Type, result: Type) -> Scalar | None:
    """For an opcode, a predicate of `fcmp`, or an intrinsic such as `llvm.fma`. None if it is not known."""
    source, format = FORMATS.get(operand.text), FORMATS.get(result.text)
    if source and format and name in ("fpext", "fptrunc"):
        return lambda value: bits_of(number_of(value, source), format)
    if source and source is format and name in float_arithmetic.ON_BITS:
        return partial(float_arithmetic.ON_BITS[name], source)
    if source and source is format and (compute := float_arithmetic.ON_NUMBERS.get(name)):
        return lambda *operands: bits_of(compute(*(number_of(each, source) for each in operands)), source)
    if source and name in float_arithmetic.PREDICATES:
        return partial(float_arithmetic.compare, name, source)
    if source and isinstance(result, IntType) and name in ("fptosi", "fptoui"):
        return partial(_to_integer, source, Width(result.bits), name == "fptosi")
    if format and isinstance(operand, IntType) and name in ("sitofp", "uitofp"):
        read = Width(operand.bits).signed if name == "sitofp" else int
        return lambda value: FloatBits.from_fraction(format, read(value)).bits
    return None


def mbcnt(intrinsic: str, lane: int, mask: int, base: int) -> int:
    """What `mbcnt.lo` or `mbcnt.hi` gives in that lane."""
    return int(gpu_integers.count_below(Width(32), mask, base, gpu_integers.lanes_below(intrinsic, lane)))


def _to_integer(format: FloatFormat, width: Width, is_signed: bool, value: int) -> int | None:
    number = number_of(value, format)
    lowest = -width.sign_bit if is_signed else 0
    fits = math.isfinite(number) and lowest <= int(number) <= lowest + width.mask
    return int(number) & width.mask if fits else None
