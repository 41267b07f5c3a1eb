"""How much memory and how many registers llc lets one kernel have. None means unknown."""

from collections.abc import Mapping

from wavelens.amdgpu.processors import Processor

VECTOR_REGISTERS = 256
"""As many as an instruction can name."""
_NEWEST_KNOWN = 12


def lds_limit(processor: Processor) -> int | None:
    """The bytes of LDS for one work-group."""
    if processor.major > _NEWEST_KNOWN:
        return None
    if processor.is_gfx1250_family:
        return 320 << 10
    return 160 << 10 if processor.name == "gfx950" else 32 << 10 if processor.major == 6 else 64 << 10


def stack_limit(processor: Processor, wave_size: int) -> int | None:
    """The bytes of scratch for one lane. The hardware counts a wave's scratch in a field of so many units."""
    if processor.major > _NEWEST_KNOWN:
        return None
    field_bits, unit = {11: (15, 256), 12: (18, 256)}.get(processor.major, (13, 1024))
    return ((1 << field_bits) - 1) * unit // wave_size


def vector_register_budget(processor: Processor, attributes: Mapping[str, str]) -> int:
    """At most this many vector registers are left by a function's string attributes. llc may allow fewer."""
    least_waves, has_most, most_waves = attributes.get("amdgpu-waves-per-eu", "").partition(",")
    # gfx90a has one file for both kinds of register, and gives each half unless it is told otherwise.
    doubling = 2 if processor.is_gfx90a_family and "amdgpu-agpr-alloc" in attributes else 1
    budgets = [VECTOR_REGISTERS]
    # llc ignores a range of waves that is upside down, or that goes past what the GPU can hold.
    possible = [str(waves) for waves in range(1, 9 if processor.is_gfx90a_family else 11)]
    is_valid = least_waves in possible and (not has_most or most_waves in possible[int(least_waves) - 1 :])
    if processor.major < 10 and is_valid:
        budgets.append(VECTOR_REGISTERS * doubling // int(least_waves))
    # llc ignores a request that would allow more waves than the function says it wants.
    asked = attributes.get("amdgpu-num-vgpr", "")
    if asked in map(str, range(1, VECTOR_REGISTERS)) and not has_most:
        budgets.append(int(asked) * doubling)
    return min(budgets)


def scalar_register_count(processor: Processor) -> int:
    return 106 if processor.major >= 10 else 102 if processor.major >= 8 else 104
