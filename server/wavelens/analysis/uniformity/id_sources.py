"""Work-item ids, and what a required work-group size makes uniform of them."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Launch, launch_of
from wavelens.analysis.uniformity.seeds import Seeds, SourceKind
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction


def seed_id(seeds: Seeds, call: Call, dimension: int, facts: Facts) -> None:
    launch = facts.get(launch_of)
    what = f"is the work-item's {'xyz'[dimension]} id"
    if launch.has_uniform_id(dimension):
        seeds.always_uniform[call] = (
            f"{what}, which the required work-group size keeps the same across a wave"
        )
    elif launch.at_best().has_uniform_id(dimension):
        seeds.assume(call, f"{what}, and {_what_is_missing(launch)}")
    else:
        seeds.add(
            call, SourceKind.REAL, f"{what}, which {'can differ' if dimension else 'differs'} between lanes"
        )
    if dimension == 0 and launch.at_best().aligns_waves:
        for user in call.users:
            dropped = _dropped_bits(user, call, facts)
            if launch.aligns_waves and dropped >= launch.lane_bits:
                seeds.masked_ids.add(user)
            elif dropped >= launch.at_best().lane_bits:
                seeds.assume(user, f"keeps the high bits of the work-item id, and {_what_is_missing(launch)}")


def _dropped_bits(user: Instruction, call: Call, facts: Facts) -> int:
    """How many low bits of the id cannot affect the result."""
    if user.opcode not in ("lshr", "ashr", "and"):
        return 0
    left, right = (operand.value for operand in user.operands)
    if user.opcode != "and":
        return right.value if left is call and isinstance(right, IntConstant) else 0
    mask = facts.get(KnownBitsAnalysis).of(right if left is call else left) if left is not right else None
    return mask.trailing_zeros if mask else 0


def _what_is_missing(launch: Launch) -> str:
    if launch.hides_required_size:
        return "the required work-group size cannot be read"
    return "would be uniform on wave32, but the wave size is not known"
