"""Which instructions may go once nothing uses them."""

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.ir.instructions import Call, Instruction

_WITH_EFFECTS = frozenset(
    {"", "store", "fence", "atomicrmw", "cmpxchg", "va_arg", "landingpad", "catchpad", "cleanuppad"}
)
_PURE_FAMILIES = (
    "ballot", "class", "cvt", "ds.bpermute", "ds.permute", "ds.swizzle", "exp2", "fcmp", "fma.legacy",
    "fmed3", "fmul.legacy", "fract", "frexp", "icmp", "inverse.ballot", "log", "mbcnt", "mov.dpp", "mov.dpp8",
    "permlane16", "permlane64", "permlanex16", "rcp", "readfirstlane", "readlane", "rsq", "sbfe", "sqrt",
    "trig.preop", "ubfe", "update.dpp", "wave.shuffle", "wavefrontsize", "workgroup.id", "workitem.id",
    "writelane",
)  # fmt: skip
_PURE_GENERIC = (
    "abs", "bitreverse", "bswap", "canonicalize", "ceil", "copysign", "ctlz", "ctpop", "cttz", "fabs",
    "floor", "fma", "fmuladd", "fshl", "fshr", "maximum", "maximumnum", "maxnum", "minimum", "minimumnum",
    "minnum", "rint", "smax", "smin", "sqrt", "trunc", "umax", "umin",
)  # fmt: skip


def is_removable(instruction: Instruction) -> bool:
    if instruction.is_terminator or instruction.opcode in _WITH_EFFECTS:
        return False
    if isinstance(instruction, Call):
        name = called_intrinsic(instruction) or ""
        is_pure = any(f"{name}.".startswith(f"{family}.") for family in _PURE_FAMILIES)
        return is_pure or name.removeprefix("llvm.") in _PURE_GENERIC
    return instruction.opcode != "load" or not instruction.flags
