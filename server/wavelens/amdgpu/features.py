"""LLVM's subtarget features: which a processor has, and how a list such as `+dpp,-a16` overrides them."""

from collections.abc import Callable
from typing import Literal

from wavelens.amdgpu.processors import Processor

Feature = Literal[
    "16-bit-insts",
    "a16",
    "cumode",
    "default-component-broadcast",
    "default-component-zero",
    "dpp",
    "dpp8",
    "g16",
    "gfx9-insts",
    "gfx10-insts",
    "gfx11-insts",
    "gfx12-insts",
    "globally-addressable-scratch",
    "image-insts",
    "mai-insts",
    "r128-a16",
    "salu-float",
]
"""The features whose defaults wavelens knows, by their names in `-mattr`."""

DEFAULTS: dict[Feature, Callable[[Processor], bool]] = {
    "16-bit-insts": lambda gpu: gpu.has_16_bit_instructions,
    "a16": lambda gpu: gpu.has_a16,
    "cumode": lambda gpu: gpu.is_gfx1250_family,
    "default-component-broadcast": lambda gpu: gpu.has_default_component_broadcast,
    "default-component-zero": lambda gpu: gpu.has_default_component_zero,
    "dpp": lambda gpu: gpu.has_dpp,
    "dpp8": lambda gpu: gpu.has_dpp8,
    "g16": lambda gpu: gpu.has_g16,
    "gfx9-insts": lambda gpu: gpu.major >= 9,
    "gfx10-insts": lambda gpu: gpu.major >= 10,
    "gfx11-insts": lambda gpu: gpu.major >= 11,
    "gfx12-insts": lambda gpu: gpu.major >= 12,
    "globally-addressable-scratch": lambda gpu: gpu.has_globally_addressable_scratch,
    "image-insts": lambda gpu: gpu.has_images,
    "mai-insts": lambda gpu: gpu.version == (9, 0, 8) or gpu.is_gfx90a_family,
    "r128-a16": lambda gpu: gpu.major == 9,
    "salu-float": lambda gpu: gpu.version >= (11, 5, 0),
}


def read_features(listed: str) -> dict[str, bool]:
    """Whether each feature in a comma-separated list is on. As in LLVM, the last mention wins."""
    entries = (entry.strip().lower() for entry in listed.split(","))
    return {entry.lstrip("+-"): not entry.startswith("-") for entry in entries if entry}


def overrides_in(listed: str, processor: Processor | None) -> frozenset[tuple[Feature, bool]]:
    """The known features that the list sets differently from the processor's defaults."""
    given = read_features(listed)
    return frozenset(
        (feature, given[feature])
        for feature, default in DEFAULTS.items()
        if feature in given and (processor is None or given[feature] != default(processor))
    )
