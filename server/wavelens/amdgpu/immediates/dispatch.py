"""Picks the decoder for an operand, by the name that the catalogue gives its parameter."""

from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.immediates import dpp, masks, matrix
from wavelens.amdgpu.immediates.cache_policy import decode_cache_policy
from wavelens.amdgpu.immediates.decoded import Decoded
from wavelens.amdgpu.immediates.descriptor import decode_descriptor_flags
from wavelens.amdgpu.immediates.messages import decode_message
from wavelens.amdgpu.immediates.registers import decode_hardware_register
from wavelens.amdgpu.immediates.swizzle import decode_swizzle
from wavelens.amdgpu.immediates.waitcnt import decode_waitcnt
from wavelens.amdgpu.processors import Processor
from wavelens.caches import bounded_cache

IS_FPCLASS = "llvm.is.fpclass"


@bounded_cache(4096)
def decode(
    base: str, argument_index: int, value: int, processor: Processor | None, argument_count: int | None = None
) -> Decoded | None:
    """What a constant argument means. None if it speaks for itself, or depends on an unknown processor.

    `base` is an AMDGPU intrinsic's base name, or `IS_FPCLASS`. `argument_count` tells the forms of different
    LLVM versions apart; without it, that of LLVM 22 is assumed.
    """
    match _parameter_name(base, argument_index, argument_count):
        case "cachepolicy":
            return decode_cache_policy(value, processor, base)
        case "flags" if base == "make.buffer.rsrc":
            return decode_descriptor_flags(value, processor)
        case "dpp_ctrl":
            return dpp.decode_dpp_control(value, processor)
        case "row_mask":
            return dpp.decode_row_mask(value)
        case "bank_mask":
            return dpp.decode_bank_mask(value)
        case "selectors" if base == "mov.dpp8":
            return dpp.decode_dpp8(value)
        case "select_low":
            return dpp.decode_permlane_selectors(value, first_lane=0, crosses_rows=base == "permlanex16")
        case "select_high":
            return dpp.decode_permlane_selectors(value, first_lane=8, crosses_rows=base == "permlanex16")
        case "pattern":
            return decode_swizzle(value, processor)
        case "counters":
            return decode_waitcnt(value, processor)
        case "message":
            return decode_message(value, processor)
        case "hwreg":
            return decode_hardware_register(value, processor)
        case "dmask":
            return masks.decode_dmask(value, base)
        case "classes":
            return masks.decode_class_mask(value)
        case "mask" if base == "sched.barrier":
            return masks.decode_sched_barrier_mask(value)
        case "mask" if base == "sched.group.barrier":
            return masks.decode_sched_group_mask(value)
        case "a_format" | "b_format":
            return matrix.decode_matrix_format(value)
        case "a_scale_format" | "b_scale_format":
            return matrix.decode_scale_format(value)
        case "c_modifier":
            return matrix.decode_accumulator_modifier(value)
    return None


def _parameter_name(base: str, index: int, argument_count: int | None) -> str | None:
    if base == IS_FPCLASS:
        return "classes" if index == 1 else None
    intrinsic = lookup(base)
    if intrinsic is None:
        return None
    signature = intrinsic.signature(argument_count)
    fits = argument_count is None or signature.takes(argument_count)
    return signature.parameters[index].name if fits and index < len(signature.parameters) else None
