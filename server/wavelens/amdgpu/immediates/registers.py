"""The hardware register fields of s.getreg and s.setreg."""

from wavelens.amdgpu.immediates.decoded import Decoded, bits
from wavelens.amdgpu.processors import Processor

_BEFORE_GFX12 = {1: "MODE", 2: "STATUS", 3: "TRAPSTS", 5: "GPR_ALLOC", 6: "LDS_ALLOC", 7: "IB_STS"}
_TRAP_ADDRESSES = {16: "TBA_LO", 17: "TBA_HI", 18: "TMA_LO", 19: "TMA_HI"}
_GFX10_AND_GFX11 = {15: "SH_MEM_BASES", 20: "FLAT_SCR_LO", 21: "FLAT_SCR_HI", 23: "HW_ID1", 24: "HW_ID2"}
_GFX12 = {
    1: "WAVE_MODE",
    2: "WAVE_STATUS",
    4: "WAVE_STATE_PRIV",
    5: "WAVE_GPR_ALLOC",
    6: "WAVE_LDS_ALLOC",
    7: "IB_STS",
    17: "WAVE_EXCP_FLAG_PRIV",
    18: "WAVE_EXCP_FLAG_USER",
    19: "WAVE_TRAP_CTRL",
    20: "WAVE_SCRATCH_BASE_LO",
    21: "WAVE_SCRATCH_BASE_HI",
    23: "WAVE_HW_ID1",
    24: "WAVE_HW_ID2",
    26: "WAVE_SCHED_MODE",
    29: "SHADER_CYCLES_LO",
    30: "SHADER_CYCLES_HI",
}


def decode_hardware_register(value: int, processor: Processor | None) -> Decoded | None:
    if processor is None:
        return None
    number, offset, width = bits(value, 0, 6), bits(value, 6, 5), bits(value, 11, 5) + 1
    name = _register_names(processor).get(number)
    register = f"HW_REG_{name}" if name else str(number)
    if (offset, width) == (0, 32):
        return Decoded(f"hwreg({register})", f"All of hardware register {name or number}.")
    field = f"Bit {offset}" if width == 1 else f"Bits {offset} to {offset + width - 1}"
    return Decoded(f"hwreg({register}, {offset}, {width})", f"{field} of hardware register {name or number}.")


def _register_names(processor: Processor) -> dict[int, str]:
    match processor.major:
        case 6 | 7 | 8:
            return _BEFORE_GFX12 | {4: "HW_ID"}
        case 9:
            chiplet = {20: "XCC_ID"} if processor.is_gfx940_family else {}
            return _BEFORE_GFX12 | _TRAP_ADDRESSES | {4: "HW_ID", 15: "SH_MEM_BASES"} | chiplet
        case 10 | 11:
            cycles = {29: "SHADER_CYCLES"} if processor.version >= (10, 3, 0) else {}
            traps = _TRAP_ADDRESSES if processor.major == 10 else {}
            return _BEFORE_GFX12 | _GFX10_AND_GFX11 | traps | cycles
        case 12:
            return _GFX12
    return {}
