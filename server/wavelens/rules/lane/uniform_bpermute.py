from wavelens.amdgpu.lane_moves import bpermute_spans_wave
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant, is_all_zero_bits
from wavelens.ir.instructions import Call, Operand
from wavelens.ir.values import Value
from wavelens.rewrite.rewriter import Rewriter, typed
from wavelens.rules.lane.support.shuffles import (
    BYTES_PER_LANE,
    LOSES_ZERO,
    only_source,
    source_lanes,
)
from wavelens.rules.lane.support.uniform_values import needless_move
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.wave_size import most_lanes
from wavelens.syntax.types import I32


@combine("ds.bpermute")
def uniform_bpermute(call: Call, facts: Facts) -> Finding | None:
    """A `ds.bpermute` has a uniform value or a uniform address.

    A uniform value needs no moving. With a uniform address all lanes read the same lane, which `readlane`
    does without the LDS crossbar. Both fixes are unsafe, though LLVM makes them: `ds.bpermute` gives 0 when
    the source lane is inactive, and its replacements do not. Take them if the source lanes are active.

    GPUs: gfx8 and later. For an address, the GPU must be known, or the wave size known as 32.

    Not when: the address is uniform in wave64 on gfx10 or gfx11. There each half of the wave reads its own
    lane, so `readlane`, which LLVM 22 uses all the same, changes the result of one half.

    Before:
        ; wavelens: mcpu=gfx942
        define i32 @last(i32 %value) {
          %last = call i32 @llvm.amdgcn.ds.bpermute(i32 252, i32 %value)
          ret i32 %last
        }

    After:
        ; wavelens: mcpu=gfx942
        define i32 @last(i32 %value) {
          %last = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 63)
          ret i32 %last
        }
    """
    address, data = call.arguments
    if facts.get(Uniformity).is_uniform(data):
        risk = None if is_all_zero_bits(data.value) else LOSES_ZERO
        return needless_move(call, facts, data, risk)
    rewrite = Rewriter(facts)
    if not bpermute_spans_wave(facts.target) or not (lane := _lane_at(address, facts, rewrite)):
        return None
    rewrite.change_call(call, "readlane", [data, lane])
    return Finding(call, "every lane reads the same lane", rewrite.fix("Change to readlane", LOSES_ZERO))


def _lane_at(address: Operand, facts: Facts, rewrite: Rewriter) -> Value | None:
    if isinstance(address.value, IntConstant):
        return IntConstant(I32, address.value.value // BYTES_PER_LANE % most_lanes(facts.target))
    if facts.get(Uniformity).is_uniform(address):
        return rewrite.insert(address.user, "lane", I32, f"lshr {typed(address)}, 2")
    lane = only_source(source_lanes(address, facts, BYTES_PER_LANE))
    return None if lane is None else IntConstant(I32, lane)
