"""Which lane each lane reads, for the instructions that move data within a wave."""

from wavelens.amdgpu.target import Target

Sources = tuple[int | None, ...]
"""For each lane, the lane that it reads. None if that would lie past the edge of its row or wave."""

ROW = 16
_BANK = 4


def bpermute_spans_wave(target: Target) -> bool:
    processor = target.processor
    return target.wave_size == 32 or bool(processor and processor.permute_span == 64)


def selected_sources(selectors: int, group: int, wave_size: int) -> Sources:
    """Each lane of a group of 4, 8 or 16 has a field in `selectors` that names a lane of the same group."""
    width = group.bit_length() - 1
    fields = [selectors >> width * place & group - 1 for place in range(group)]
    return tuple(start + field for start in range(0, wave_size, group) for field in fields)


def dpp_sources(control: int, wave_size: int) -> Sources | None:
    """None if no GPU has that control."""
    if control < 0x100:
        return selected_sources(control, 4, wave_size)
    lanes = range(wave_size)
    if (columns := _row_pattern(control)) is not None:
        return tuple(start + at if 0 <= at < ROW else None for start in lanes[::ROW] for at in columns)
    across_rows = {
        0x130: [lane + 1 for lane in lanes],
        0x134: [*lanes[1:], 0],
        0x138: [lane - 1 for lane in lanes],
        0x13C: [wave_size - 1, *lanes[:-1]],
        0x142: [lane // 16 * 16 - 1 for lane in lanes],
        0x143: [lane // 32 * 32 - 1 for lane in lanes],
    }.get(control)
    return tuple(each if each in lanes else None for each in across_rows) if across_rows else None


def dpp_enabled_lanes(row_mask: int, bank_mask: int, wave_size: int) -> tuple[bool, ...]:
    """Which lanes a DPP move writes. A bank is the same four lanes of every row."""

    def is_enabled(lane: int) -> bool:
        row, column = divmod(lane, ROW)
        return bool(row_mask & (1 << row)) and bool(bank_mask & (1 << (column // _BANK)))

    return tuple(map(is_enabled, range(wave_size)))


def permlane16_sources(selectors: int, crosses_rows: bool, wave_size: int) -> Sources:
    """`selectors` has the intrinsic's first selector in its low 32 bits, and the second above."""
    own_row = selected_sources(selectors, ROW, wave_size)
    return tuple(each ^ ROW for each in own_row if each is not None) if crosses_rows else own_row


def _row_pattern(control: int) -> list[int] | None:
    kind, amount = divmod(control, ROW)
    row = range(ROW)
    if kind in (0x10, 0x11) and amount:
        return [at + (amount if kind == 0x10 else -amount) for at in row]
    if kind == 0x12 and amount:
        return [(at - amount) % ROW for at in row]
    if control in (0x140, 0x141):
        return [at ^ (15 if control == 0x140 else 7) for at in row]
    if kind == 0x15:
        return [amount] * ROW
    return [at ^ amount for at in row] if kind == 0x16 else None


def swizzle_sources(pattern: int, wave_size: int) -> Sources:
    """The pattern's top bits choose among bit masks, a choice within quads, a rotation and the FFT order."""
    low, middle, high = (pattern >> shift & 31 for shift in (0, 5, 10))
    lanes = range(32)
    if pattern < 0x8000:
        half = [(lane & low | middle) ^ high for lane in lanes]
    elif pattern < 0xC000:
        return selected_sources(pattern, 4, wave_size)
    elif pattern < 0xE000:
        # In the last two modes, `low` has the bits of the lane's number that stay as they are.
        step = -middle if high & 1 else middle
        half = [lane & low | (lane + step) & ~low & 31 for lane in lanes]
    else:
        half = [lane & low | int(f"{lane:05b}"[::-1], 2) >> low.bit_count() for lane in lanes]
    return tuple(start + lane for start in range(0, wave_size, 32) for lane in half)
