from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import shown
from wavelens.rules.shared.wave_size import most_lanes

_MAX_OPERATIONS = 16


@combine("readlane", "writelane")
def unused_lane_index_bits(call: Call, facts: Facts) -> Finding | None:
    """A lane index has bits that `readlane` or `writelane` ignores.

    They use the low 5 bits in wave32 and the low 6 in wave64. If those bits are all known, the index
    becomes that constant. An `and`, `or`, `xor`, `add`, `sub` or `urem` that is known to leave them alone is
    passed over, and goes if nothing else uses it.

    GPUs: all. If the wave size is unknown, 6 bits count, which is right for both sizes.

    Not when: the index is uniform only thanks to the operation, as the call needs it to be.

    Before:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define amdgpu_ps i32 @pick(i32 %value, i32 inreg %turn) {
          %lane = and i32 %turn, 31
          %picked = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %lane)
          ret i32 %picked
        }

    After:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define amdgpu_ps i32 @pick(i32 %value, i32 inreg %turn) {
          %picked = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %turn)
          ret i32 %picked
        }
    """
    index = call.arguments[1]
    used = most_lanes(facts.target) - 1
    simpler = _simplified(index, used, facts)
    if simpler == index.value:
        return None
    rewrite = Rewriter(facts)
    rewrite.set_operand(index, simpler)
    return Finding(
        call,
        f"a lane index has {used.bit_length()} bits, so `{shown(index)}` acts as `{shown(simpler)}`",
        rewrite.fix(f"Use {shown(simpler)} as the lane"),
    )


def _simplified(index: Operand, used: int, facts: Facts) -> Value:
    value = index.value
    bits = facts.get(KnownBitsAnalysis).of(value)
    if bits and bits.known & used == used:
        return IntConstant(index.type, bits.ones & used)
    is_uniform_at = facts.get(Uniformity).is_uniform_at
    for _ in range(_MAX_OPERATIONS):
        inner = _with_same_bits(value, used, facts) if isinstance(value, Instruction) else None
        if inner is None or (is_uniform_at(value, index.user) and not is_uniform_at(inner, index.user)):
            return value
        if inner is index.value:
            return inner  # Only unreachable code can go round in a circle.
        value = inner
    return value


def _with_same_bits(operation: Instruction, used: int, facts: Facts) -> Value | None:
    """An operand whose `used` bits are those of the result."""
    if operation.opcode not in ("and", "or", "xor", "add", "sub", "urem"):
        return None
    left, right = (operand.value for operand in operation.operands)
    if operation.opcode == "urem":
        return left if isinstance(right, IntConstant) and right.value and not right.value & used else None
    for kept, other in [(left, right)] if operation.opcode == "sub" else [(left, right), (right, left)]:
        kept_bits, other_bits = facts.get(KnownBitsAnalysis).of(kept), facts.get(KnownBitsAnalysis).of(other)
        if kept_bits is None or other_bits is None:
            return None
        unchanged = {
            "and": other_bits.ones | kept_bits.zeros,
            "or": other_bits.zeros | kept_bits.ones,
        }.get(operation.opcode, other_bits.zeros)
        if unchanged & used == used:
            return kept
    return None
