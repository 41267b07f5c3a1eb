from wavelens.amdgpu.calls import is_call_to
from wavelens.amdgpu.lane_moves import bpermute_spans_wave
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.constants import IntConstant, Poison
from wavelens.ir.instructions import Call, Operand
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.lane.support.permutations import Permutation, permutation_for
from wavelens.rules.lane.support.registers import REGISTER_BITS, is_register_type
from wavelens.rules.lane.support.shuffles import (
    BYTES_PER_LANE,
    LOSES_ZERO,
    only_source,
    source_lanes,
)
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced
from wavelens.rules.shared.sizes import size_in_bits
from wavelens.syntax.types import I1, I32, PointerType

_FALSE, _TRUE = IntConstant(I1, 0), IntConstant(I1, 1)
_ALL_ROWS = _ALL_BANKS = IntConstant(I32, 15)


@combine("wave.shuffle", "ds.bpermute")
def fixed_shuffle_pattern(call: Call, facts: Facts) -> Finding | None:
    """A `wave.shuffle` or `ds.bpermute` moves lanes in a fixed pattern that a cheaper instruction has.

    The index is evaluated for every lane, so its spelling does not matter: it may be any tree of integer
    operators, casts, comparisons, selects, minima and maxima over `mbcnt`, `wavefrontsize` and constants.
    The first row that fits is taken, and the index arithmetic goes with the shuffle. `L` is the lane, and
    "within N" means that all groups of N lanes do the same and none reads outside itself.

    | Each lane reads | Becomes | From |
    |---|---|---|
    | itself | the value | any GPU |
    | any lane within 4 | DPP `quad_perm` | gfx8 |
    | `L ^ 7`, `L ^ 15` | DPP `row_half_mirror`, `row_mirror` | gfx8 |
    | `L + n` within 16 | DPP `row_ror` | gfx8 |
    | one lane within 16 | DPP `row_share` or `row_newbcast` | gfx90a |
    | `L ^ n` within 16 | DPP `row_xmask` | gfx10 |
    | any lane within 8 | `mov.dpp8` | gfx10 |
    | any lane within 16, or in the other 16 of 32 | `permlane16`, `permlanex16` | gfx10 |
    | any lane within 4, or `L` with bits set, cleared or flipped within 32 | `ds.swizzle` | gfx6 |
    | `L + n` within 32 | `ds.swizzle` | gfx9 |
    | `L ^ 32` | `permlane64` | gfx11 |

    `ds.bpermute` gives 0 for an inactive source lane, and so does its replacement: `permlane16` gets
    `bound_ctrl`, which LLVM leaves off. `permlane64` cannot, so that one fix is unsafe.

    GPUs: as in the table. The GPU must be known. LLVM makes this change from version 23.

    Not when: the value is not 32 bits wide; an index is outside the wave; the index comes from
    `workitem.id.x`, which need not be the lane; all lanes read one lane, which is a `readlane`; or a
    `ds.bpermute` crosses the halves of a wave64 on gfx10 or gfx11, where the instruction cannot do that.

    Before:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define i32 @share(i32 %x) {
          %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
          %row = and i32 %lane, 16
          %index = or i32 %row, 7
          %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %index)
          ret i32 %r
        }

    After:
        ; wavelens: mcpu=gfx1100 wave-size=32
        define i32 @share(i32 %x) {
          %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %x, i32 343, i32 15, i32 15, i1 true)
          ret i32 %r
        }
    """
    is_bpermute = is_call_to(call, "ds.bpermute")
    data, index = reversed(call.arguments) if is_bpermute else call.arguments
    if size_in_bits(data.type) != REGISTER_BITS or not is_register_type(data.type, facts.target):
        return None
    sources = source_lanes(index, facts, BYTES_PER_LANE if is_bpermute else 1)
    if sources is None or only_source(sources) is not None:
        return None
    if not is_bpermute and facts.get(Uniformity).is_uniform(data):
        return None
    if sources == tuple(range(len(sources))):
        return replaced(call, facts, data, "every lane reads its own value")
    permutation = permutation_for(sources, facts.target)
    if permutation is None or (permutation.intrinsic == "ds.swizzle" and isinstance(data.type, PointerType)):
        return None
    loses_zero = is_bpermute and permutation.intrinsic == "permlane64"
    if loses_zero and not bpermute_spans_wave(facts.target):
        return None
    rewrite = Rewriter(facts)
    _write(rewrite, call, data, permutation, needs_zero=is_bpermute)
    name = f"DPP {permutation.pattern}" if permutation.pattern else permutation.intrinsic
    return Finding(
        call,
        f"the lanes move in a fixed pattern, that of `{permutation.pattern or permutation.intrinsic}`",
        rewrite.fix(f"Change to {name}", LOSES_ZERO if loses_zero else None),
    )


def _write(rewrite: Rewriter, call: Call, data: Operand, permutation: Permutation, needs_zero: bool) -> None:
    selectors = [IntConstant(I32, each) for each in permutation.selectors]
    arguments: list[Source] = [data, *selectors]
    match permutation.intrinsic:
        case "update.dpp":
            arguments = [Poison(data.type), *arguments, _ALL_ROWS, _ALL_BANKS, _TRUE]
        case "permlane16" | "permlanex16":
            arguments = [Poison(data.type), *arguments, _FALSE, _TRUE if needs_zero else _FALSE]
        case "ds.swizzle" if data.type is not I32:
            bits = rewrite.insert(call, "bits", I32, f"bitcast {typed(data)} to i32")
            moved = rewrite.insert_copy(call, "moved", "ds.swizzle", [bits, *selectors], I32)
            rewrite.redefine(call, f"bitcast {typed(moved)} to {data.type}")
            return
    rewrite.change_call(call, permutation.intrinsic, arguments)
