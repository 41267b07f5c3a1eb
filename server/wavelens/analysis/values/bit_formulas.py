"""How the known bits of each kind of value follow from those of others."""

from collections.abc import Sequence
from functools import partial, reduce

from wavelens.amdgpu.calls import called_intrinsic, is_call_to
from wavelens.analysis.launch import ID_DIMENSIONS, Launch
from wavelens.analysis.ranges import promised_ranges
from wavelens.analysis.values import bit_arithmetic as arithmetic
from wavelens.analysis.values.bits import KnownBits
from wavelens.analysis.values.solver import Formula
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.values import Value
from wavelens.syntax.types import I1, I32, IntType

_MAX_WIDTH = 4096


def width_of(value: Value) -> int:
    """0 for anything but a scalar integer of a sensible size."""
    type = value.type
    return type.bits if isinstance(type, IntType) and type.bits <= _MAX_WIDTH else 0


def formula_of(value: Local, launch: Launch) -> Formula[KnownBits]:
    width = width_of(value)
    formula = None
    if isinstance(value, Call):
        formula = _call_formula(value, width, launch)
    elif isinstance(value, Instruction):
        formula = _instruction_formula(value, width)
    if formula is None or not all(map(width_of, formula.inputs)):
        formula = _fixed(KnownBits(width))
    inputs, compute = formula
    if compute is None or (declared := _declared(value, width)).is_unknown:
        return formula
    return Formula(inputs, lambda *known: compute(*known).both(declared))


def _fixed(known: KnownBits) -> Formula[KnownBits]:
    return Formula((), lambda: known)


def _instruction_formula(instruction: Instruction, width: int) -> Formula[KnownBits] | None:
    """`freeze` has none: it turns poison, of which any bits may be claimed, into an arbitrary value."""
    opcode = instruction.opcode
    inputs = [operand.value for operand in instruction.operands]
    if opcode == "icmp" and _all_like(inputs, inputs[0]):
        return Formula(inputs, partial(arithmetic.compare, instruction.predicate))
    if opcode in ("zext", "trunc"):
        return Formula(inputs, partial(arithmetic.zero_extend, width=width))
    if opcode == "sext":
        return Formula(inputs, partial(arithmetic.sign_extend, width=width))
    if opcode == "select" and inputs[0].type is I1 and _all_like(inputs[1:], instruction):
        return Formula(inputs, _select)
    if not inputs or not _all_like(inputs, instruction):
        return None
    if opcode in arithmetic.OPERATORS:
        return Formula(inputs, arithmetic.OPERATORS[opcode])
    return Formula(inputs, None) if opcode in ("phi", "bitcast") else None


def _all_like(values: Sequence[Value], model: Value) -> bool:
    return all(value.type is model.type for value in values)


def _select(condition: KnownBits, if_true: KnownBits, if_false: KnownBits) -> KnownBits:
    return if_true if condition.ones else if_false if condition.zeros else if_true.either(if_false)


def _call_formula(call: Call, width: int, launch: Launch) -> Formula[KnownBits] | None:
    name = (called_intrinsic(call) or "").removeprefix("llvm.")
    inputs = [argument.value for argument in call.arguments]
    if name in ID_DIMENSIONS:
        return _fixed(KnownBits.between(width, 0, launch.highest_id(ID_DIMENSIONS[name])))
    if name == "wavefrontsize":
        sizes = [launch.wave_size] if launch.wave_size else [32, 64]
        return _fixed(reduce(KnownBits.either, (KnownBits.exactly(width, size) for size in sizes)))
    if name in ("ctpop", "ctlz", "cttz"):
        return _fixed(KnownBits.between(width, 0, width))
    if not _all_like(inputs, call):
        return None
    # Not readlane: it may read an inactive lane, in which the operand was never computed.
    if name == "readfirstlane" and len(inputs) == 1:
        return Formula(inputs, lambda known: known)
    if name in arithmetic.EXTREMES and len(inputs) == 2:
        return Formula(inputs, arithmetic.EXTREMES[name])
    if name in ("mbcnt.lo", "mbcnt.hi") and len(inputs) == 2 and call.type is I32:
        return _lane_count_formula(name, inputs, launch.wave_size or 64)
    return None


def _lane_count_formula(name: str, inputs: list[Value], wave_size: int) -> Formula[KnownBits]:
    mask, base = inputs
    low_lanes, high_lanes = (1 << min(wave_size - 1, 32)) - 1, (1 << max(wave_size - 33, 0)) - 1
    if name == "mbcnt.lo":
        return Formula([base, mask], partial(_count_lanes, [low_lanes]))
    # The two halves are counted together, since bits alone cannot say that the low one is at most 32.
    if is_call_to(base, "mbcnt.lo"):
        inner = [argument.value for argument in base.arguments]
        if len(inner) == 2 and _all_like(inner, mask):
            return Formula([inner[1], inner[0], mask], partial(_count_lanes, [low_lanes, high_lanes]))
    return Formula([base, mask], partial(_count_lanes, [high_lanes]))


def _count_lanes(lanes: list[int], base: KnownBits, *masks: KnownBits) -> KnownBits:
    most = sum((mask.max & below).bit_count() for mask, below in zip(masks, lanes, strict=True))
    total = arithmetic.add(base, KnownBits.between(32, 0, most))
    return total.both(KnownBits.between(32, base.min, base.max + most))


def _declared(value: Local, width: int) -> KnownBits:
    """What `range` attributes and `!range` metadata promise."""
    known = KnownBits(width)
    for intervals in promised_ranges(value):
        known = known.both(reduce(KnownBits.either, (_half_open(width, *each) for each in intervals)))
    return known


def _half_open(width: int, start: int, end: int) -> KnownBits:
    return KnownBits.between(width, start % (1 << width), (end - 1) % (1 << width))
