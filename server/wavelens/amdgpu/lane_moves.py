"""Which lane each lane reads, for the instructions that move data within a wave."""

from wavelens.amdgpu.target import Target

Sources = tuple[int | None, ...]
"""For each lane, the lane that it reads. None if that would lie past the edge of its row or wave."""

_ROW = 16


def bpermute_spans_wave(target: Target) -> bool:
    """In wave64 on gfx10 and gfx11, the instruction stays within each half. gfx13 is not documented."""
    processor = target.processor
    return target.wave_size == 32 or bool(processor and (processor.major < 10 or processor.major == 12))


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
        return tuple(start + at if 0 <= at < _ROW else None for start in lanes[::_ROW] for at in columns)
    across_rows = {
        0x130: [lane + 1 for lane in lanes],
        0x134: [*lanes[1:], 0],
        0x138: [lane - 1 for lane in lanes],
        0x13C: [wave_size - 1, *lanes[:-1]],
        0x142: [lane // 16 * 16 - 1 for lane in lanes],
        0x143: [lane // 32 * 32 - 1 for lane in lanes],
    }.get(control)
    return tuple(each if each in lanes else None for each in across_rows) if across_rows else None


def _row_pattern(control: int) -> list[int] | None:
    kind, amount = divmod(control, _ROW)
    row = range(_ROW)
    if kind in (0x10, 0x11) and amount:
        return [at + (amount if kind == 0x10 else -amount) for at in row]
    if kind == 0x12 and amount:
        return [(at - amount) % _ROW for at in row]
    if control in (0x140, 0x141):
        return [at ^ (15 if control == 0x140 else 7) for at in row]
    if kind == 0x15:
        return [amount] * _ROW
    return [at ^ amount for at in row] if kind == 0x16 else None


def swizzle_sources(pattern: int, wave_size: int) -> Sources | None:
    """None for the FFT mode, and for the rotate mode with a mask."""
    low, middle, high = (pattern >> shift & 31 for shift in (0, 5, 10))
    if pattern < 0x8000:
        half = [(lane & low | middle) ^ high for lane in range(32)]
    elif pattern < 0xC000:
        return selected_sources(pattern, 4, wave_size)
    elif pattern < 0xE000 and not low:
        half = [(lane + (-middle if high & 1 else middle)) % 32 for lane in range(32)]
    else:
        return None
    return tuple(start + lane for start in range(0, wave_size, 32) for lane in half)
