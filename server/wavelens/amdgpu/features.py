"""LLVM's subtarget features: their names, and how a list such as `+dpp,-a16` overrides a processor's own."""

from typing import Literal, get_args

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


def read_features(listed: str) -> dict[str, bool]:
    """Whether each feature in a comma-separated list is on. As in LLVM, the last mention wins."""
    entries = (entry.strip().lower() for entry in listed.split(","))
    return {entry.lstrip("+-"): not entry.startswith("-") for entry in entries if entry}


def overrides_in(listed: str, defaults: frozenset[Feature] | None) -> frozenset[tuple[Feature, bool]]:
    """The known features that the list sets differently from a processor's defaults, if those are known."""
    given = read_features(listed)
    return frozenset(
        (feature, given[feature])
        for feature in get_args(Feature)
        if feature in given and (defaults is None or given[feature] != (feature in defaults))
    )
