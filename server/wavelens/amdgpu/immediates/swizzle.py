"""The lane patterns of ds.swizzle."""

from wavelens.amdgpu.immediates.decoded import Decoded, bit_fields, bits
from wavelens.amdgpu.immediates.dpp import describe_permutation
from wavelens.amdgpu.processors import Processor

_ALL_LANE_BITS = 31


def decode_swizzle(pattern: int, processor: Processor | None) -> Decoded | None:
    pattern &= 0xFFFF
    if pattern < 0x8000:
        return _bitwise(*bit_fields(pattern, 5, 3))
    if pattern <= 0x80FF:
        sources = bit_fields(pattern, 2, 4)
        return _swizzle("QUAD_PERM", *sources, detail=describe_permutation(sources))
    if pattern < 0xC000 or not (processor and processor.has_swizzle_rotate):
        return None
    fixed_bits = bits(pattern, 0, 5)
    if pattern >= 0xE000:
        return _swizzle("FFT", fixed_bits, detail="Reorders each group of 32 lanes for a step of an FFT.")
    is_right, amount = bits(pattern, 10, 1), bits(pattern, 5, 5)
    detail = f"Lane i of each group of 32 reads lane (i {'+-'[is_right]} {amount}) mod 32"
    keeping = f", but keeps its own lane bits under the mask {fixed_bits}." if fixed_bits else "."
    return _swizzle("ROTATE", is_right, amount, detail=detail + keeping)


def _bitwise(and_mask: int, or_mask: int, xor_mask: int) -> Decoded:
    if and_mask == _ALL_LANE_BITS and not or_mask and xor_mask:
        if xor_mask.bit_count() == 1:
            return _swizzle("SWAP", xor_mask, detail=f"Lane i reads lane i xor {xor_mask}.")
        if (xor_mask + 1).bit_count() == 1:
            return _swizzle(
                "REVERSE", xor_mask + 1, detail=f"Each group of {xor_mask + 1} lanes is reversed."
            )
    group = 32 - and_mask
    if group > 1 and group.bit_count() == 1 and or_mask < group and not xor_mask:
        detail = f"Every lane reads lane {or_mask} of its own group of {group}."
        return _swizzle("BROADCAST", group, or_mask, detail=detail)
    from_zeros, from_ones = or_mask ^ xor_mask, (and_mask | or_mask) ^ xor_mask
    # Each bit of the source lane is 0, 1, the reader's bit preserved, or that bit inverted.
    letters = "".join(
        "0pi1"[bits(from_zeros, bit, 1) * 2 + bits(from_ones, bit, 1)] for bit in range(4, -1, -1)
    )
    detail = f"Lane i of each group of 32 reads lane ((i and {and_mask}) or {or_mask}) xor {xor_mask}."
    return _swizzle("BITMASK_PERM", f'"{letters}"', detail=detail)


def _swizzle(*operands: object, detail: str) -> Decoded:
    return Decoded(f"swizzle({','.join(map(str, operands))})", detail)
