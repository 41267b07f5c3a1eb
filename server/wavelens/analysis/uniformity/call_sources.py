"""What calls and memory reads do to uniformity."""

import re

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import is_call_to
from wavelens.amdgpu.intrinsics import Divergence, divergence_of
from wavelens.amdgpu.lane_moves import bpermute_spans_wave
from wavelens.amdgpu.target import Target
from wavelens.amdgpu.traits import Crossing, traits_of
from wavelens.analysis.uniformity.register_sources import seed_assembly, seed_register
from wavelens.analysis.uniformity.seeds import Seeds, SourceKind
from wavelens.caches import bounded_cache
from wavelens.ir.constants import IntConstant
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import InlineAsm
from wavelens.syntax import types

# LLVM's tables miss these, though lanes that pass the same operands get different results.
_MISSED_SOURCES = re.compile(r"ds\.permute|ds\.bvh\.stack\..*|.*buffer\.atomic\..*|global\.load\.tr")
_SOURCE_REASONS = {
    r"mbcnt\.": "counts the lanes below the current one",
    r".*atomic|ds\.(ordered|f|add|sub)": "is an atomic that lanes perform in turn",
    r"mfma|smfmac|wmma|swmmac": "gives each lane its own part of a matrix",
    r".*dpp|permlane|ds\.(swizzle|permute)": "moves data between lanes",
    r"interp|lds\.": "reads each pixel's own attributes",
    r"writelane": "changes one lane only",
    r"set\.inactive": "gives inactive lanes another value",
}
_ADD_TID_ENABLE = 1 << 23

# Target-independent intrinsics whose result depends on their operands alone, or on the state of the wave.
_GENERIC = re.compile(
    r"""llvm\.(
        a?(sin|cos|tan)h? | atan2 | sincos(pi)? | exp(2|10)? | log(2|10)? | powi? | sqrt | ldexp | frexp
        | fabs | copysign | canonicalize | fma | fmuladd | (min|max)(num|imum|imumnum) | arithmetic\.fence
        | floor | ceil | trunc | nearbyint | l{0,2}(rint|round) | roundeven | fptrunc\.round | fpto[su]i\.sat
        | is\.(fpclass|constant) | convert\.(from|to) | abs | [su](min|max|cmp) | bitreverse | bswap | clmul
        | ct(pop|lz|tz) | fsh[lr] | [su](add|sub|mul|shl|div)\.(with\.overflow|sat|fix) | ptrmask
        | expect | ssa\.copy | (ptr\.)?annotation | (launder|strip)\.invariant\.group | invariant\.start
        | vector | stepvector | vscale | matrix | masked | vp
        | get\.(rounding|fpenv|fpmode|active\.lane\.mask)
        | experimental\.(constrained|convergence|vector) | read(cycle|steady)counter
        | allow\.\w+\.check | objectsize
        | modf | stacksave | (frame|return|addressofreturn)address | sponentry | threadlocal\.address
    )(\.|$)""",
    re.VERBOSE,
)
_READS_MEMORY = re.compile(r"\.(load|expandload|gather)(\.|$)")


def calls_to_seed(function: Function) -> list[Call]:
    """Leaves out plain arithmetic, which is most of a large kernel's calls."""
    if any(block.terminator and block.terminator.opcode == "invoke" for block in function.blocks):
        return function.calls
    return function.calls_to(lambda name: not _GENERIC.match(name) or _READS_MEMORY.search(name))


def seed_call(seeds: Seeds, call: Call, intrinsic: str | None, target: Target) -> None:
    if call.opcode == "invoke":
        seeds.assume(call, "is a call that may return, or unwind, differently in each lane")
    elif call.type is types.VOID:
        return
    elif intrinsic:
        _seed_intrinsic(seeds, call, intrinsic, target)
    elif (name := call.callee_name) is None:
        if isinstance(callee := call.callee, InlineAsm):
            seed_assembly(seeds, call, callee)
        elif "nodivergencesource" not in call.attributes:
            seeds.assume(call, "is returned by an indirect call, which may give each lane its own result")
    elif name.startswith(("llvm.read_register", "llvm.read_volatile_register")):
        seed_register(seeds, call)
    elif _GENERIC.match(name):
        if _READS_MEMORY.search(name):
            seed_load(seeds, call)
    elif name.startswith("llvm."):
        seeds.assume(call, f"is returned by @{name}, an intrinsic that wavelens does not know")
    elif "nodivergencesource" in call.attributes:
        seeds.opaque[call] = "the callee may return one result for the whole wave"
    else:
        seeds.assume(call, f"is returned by @{name}, which may give each lane its own result")


def seed_load(seeds: Seeds, load: Instruction) -> None:
    """Only an assumption, since what lanes stored is not tracked: at -O0 every variable is private."""
    for space in map(address_space_of, load.operand_types):
        if space == AddressSpace.PRIVATE:
            seeds.add(load, SourceKind.ASSUMPTION, "is loaded from private memory, where lanes may differ")
        elif space == AddressSpace.FLAT:
            reason = "is loaded through a flat pointer, which may point to each lane's private memory"
            seeds.add(load, SourceKind.ASSUMPTION, reason)
        elif isinstance(space, str):
            seeds.add(load, SourceKind.ASSUMPTION, "is loaded from an address space that may be private")


def seed_cast(seeds: Seeds, cast: Instruction, target: Target) -> None:
    operands = cast.operand_types
    if not operands or address_space_of(cast.type) != AddressSpace.FLAT:
        return
    space = address_space_of(operands[0])
    if space != AddressSpace.PRIVATE and not isinstance(space, str):
        return
    what = "is a flat pointer to private memory"
    holds_lane = target.has("globally-addressable-scratch")
    if holds_lane is None:
        seeds.add(
            cast, SourceKind.ASSUMPTION, f"{what}, which differs by lane on gfx1250, and the GPU is not known"
        )
    elif holds_lane:
        seeds.add(
            cast,
            SourceKind.REAL,
            f"{what}, which holds the lane's number on {target.processor or 'this GPU'}",
        )


def _seed_intrinsic(seeds: Seeds, call: Call, intrinsic: str, target: Target) -> None:
    if reason := _source_reason(intrinsic):
        seeds.add(call, SourceKind.REAL, reason)
        if intrinsic in ("if", "else"):
            seeds.pin_fields(call, {1}, "is the saved execution mask, which the wave has one of")
        elif intrinsic == "permlane64":
            seeds.add(call, SourceKind.ASSUMPTION, "comes from permlane64, which may read inactive lanes")
    elif divergence_of(intrinsic) is Divergence.ALWAYS_UNIFORM:
        seeds.always_uniform[call] = f"comes from {intrinsic}, which gives the whole wave one result"
    elif intrinsic == "wave.shuffle" and call.argument_count == 2:
        seeds.shuffles.add(call)
    elif intrinsic == "addrspacecast.nonnull":
        seed_cast(seeds, call, target)
    elif intrinsic.startswith("ds.bpermute") and not bpermute_spans_wave(target):
        reason = "comes from ds.bpermute, which stays within each half of a wave64 on gfx10 and gfx11"
        seeds.add(call, SourceKind.ASSUMPTION, reason)
    elif intrinsic.startswith("cvt.scale.pk"):
        seeds.add(call, SourceKind.ASSUMPTION, f"comes from {intrinsic}, which takes scales from other lanes")
    elif traits_of(intrinsic).crossing is Crossing.READS_QUAD:
        reason = f"comes from {intrinsic}, which reads the other lanes of its quad, active or not"
        seeds.add(call, SourceKind.INACTIVE_LANES, reason)
    elif "buffer.load" in intrinsic and not intrinsic.startswith(("s.", "ptr.s.")) and _adds_lane(call):
        seeds.add(call, SourceKind.REAL, "is loaded through a descriptor that adds the lane's number")
    elif traits_of(intrinsic).gives_one_result:
        seeds.opaque[call] = f"LLVM counts that as divergent, although {intrinsic} has one result per wave"
    elif ".load" in intrinsic:
        seed_load(seeds, call)


def _adds_lane(load: Call) -> bool:
    """Whether the descriptor is made right here, with the bit that adds the lane's number to the index."""
    maker = load.local_operand(0) if load.argument_count else None
    if not is_call_to(maker, "make.buffer.rsrc") or maker.argument_count != 4:
        return False
    flags = maker.operands[3].value
    return isinstance(flags, IntConstant) and bool(flags.value & _ADD_TID_ENABLE)


@bounded_cache(2048)
def _source_reason(intrinsic: str) -> str | None:
    if divergence_of(intrinsic) is not Divergence.SOURCE and not _MISSED_SOURCES.fullmatch(intrinsic):
        return None
    reasons = (reason for pattern, reason in _SOURCE_REASONS.items() if re.match(pattern, intrinsic))
    return f"comes from {intrinsic}, which {next(reasons, 'gives each lane its own result')}"
