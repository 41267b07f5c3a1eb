"""How much memory and how many registers llc lets one kernel have. None means unknown."""

from collections.abc import Mapping

from wavelens.amdgpu.processors import Processor

VECTOR_REGISTERS = 256
"""As many as an instruction can name."""


def lds_limit(processor: Processor) -> int | None:
    """The bytes of LDS for one work-group."""
    return processor.lds_bytes


def stack_limit(processor: Processor, wave_size: int) -> int | None:
    """The bytes of scratch for one lane."""
    return processor.scratch_bytes and processor.scratch_bytes // wave_size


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
    return processor.scalar_registers
