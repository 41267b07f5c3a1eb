"""The controls and masks of data-parallel primitives (DPP)."""

from wavelens.amdgpu.immediates.decoded import Decoded, bit_fields, listing, set_bits
from wavelens.amdgpu.processors import Processor

_ROW_SHARES = range(0x150, 0x160)
_ROW_XMASKS = range(0x160, 0x170)
_ROW_SHIFTS = {
    0x100: ("row_shl", "Lane i of each row of 16 reads lane i + {}, if the row has one."),
    0x110: ("row_shr", "Lane i of each row of 16 reads lane i - {}, if the row has one."),
    0x120: ("row_ror", "Lane i of each row of 16 reads lane (i - {}) mod 16."),
}
_MIRRORS = {
    0x140: Decoded("row_mirror", "Each row of 16 lanes is reversed."),
    0x141: Decoded("row_half_mirror", "Each group of 8 lanes is reversed."),
}
_WAVE_CONTROLS = {
    0x130: Decoded("wave_shl:1", "Lane i reads lane i + 1, if the wave has one."),
    0x134: Decoded("wave_rol:1", "Lane i reads lane (i + 1) mod 64."),
    0x138: Decoded("wave_shr:1", "Lane i reads lane i - 1, if the wave has one."),
    0x13C: Decoded("wave_ror:1", "Lane i reads lane (i - 1) mod 64."),
    0x142: Decoded("row_bcast:15", "Each row of 16 reads the last lane of the row before it."),
    0x143: Decoded("row_bcast:31", "Lanes 32 to 63 read lane 31."),
}


def decode_dpp_control(control: int, processor: Processor | None) -> Decoded | None:
    """Decodes a control whether or not the processor has it. None if no processor does."""
    if 0 <= control <= 0xFF:
        sources = bit_fields(control, 2, 4)
        return Decoded(f"quad_perm:{_bracketed(sources)}", describe_permutation(sources))
    amount = control & 15
    if amount and control - amount in _ROW_SHIFTS:
        name, sentence = _ROW_SHIFTS[control - amount]
        return Decoded(f"{name}:{amount}", sentence.format(amount))
    if control in _ROW_SHARES:
        name = "row_newbcast" if processor and processor.is_gfx90a_family else "row_share"
        return Decoded(f"{name}:{amount}", f"Every lane reads lane {amount} of its own row of 16.")
    if control in _ROW_XMASKS:
        return Decoded(f"row_xmask:{amount}", f"Lane i of each row of 16 reads lane i xor {amount}.")
    return _MIRRORS.get(control) or _WAVE_CONTROLS.get(control)


def has_dpp_control(control: int, processor: Processor) -> bool:
    if control in _WAVE_CONTROLS:
        return processor.has_dpp_wave_controls
    if control in _ROW_SHARES:
        return processor.has_row_share
    if control in _ROW_XMASKS:
        return processor.has_row_xmask
    return processor.has_dpp and decode_dpp_control(control, processor) is not None


def decode_dpp8(selectors: int) -> Decoded:
    sources = bit_fields(selectors, 3, 8)
    return Decoded(f"dpp8:{_bracketed(sources)}", describe_permutation(sources))


def decode_permlane_selectors(selectors: int, first_lane: int, crosses_rows: bool) -> Decoded:
    """One of the two words of permlane16 or permlanex16; each serves eight lanes."""
    sources = bit_fields(selectors, 4, 8)
    lanes = f"lanes {first_lane} to {first_lane + 7}"
    row = "the other row of the same 32 lanes" if crosses_rows else "their own row"
    return Decoded(_bracketed(sources), f"In each row of 16, {lanes} read lanes {listing(sources)} of {row}.")


def decode_row_mask(mask: int) -> Decoded | None:
    return _decode_write_mask(mask, "row", "A row is 16 lanes.")


def decode_bank_mask(mask: int) -> Decoded | None:
    return _decode_write_mask(mask, "bank", "A bank is 4 neighbouring lanes of each row.")


def describe_permutation(sources: list[int]) -> str:
    size = len(sources)
    return f"In each group of {size}, lanes 0 to {size - 1} read lanes {listing(sources)}."


def _decode_write_mask(mask: int, unit: str, meaning: str) -> Decoded | None:
    written = set_bits(mask, "0123")
    if len(written) == 4:
        return None
    if not written:
        return Decoded(f"no {unit}s", "No lane is written.")
    units = unit + "s" * (len(written) > 1)
    return Decoded(f"{units} {','.join(written)}", f"Writes only {units} {listing(written)}. {meaning}")


def _bracketed(sources: list[int]) -> str:
    return f"[{','.join(map(str, sources))}]"
