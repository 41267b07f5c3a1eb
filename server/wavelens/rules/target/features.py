"""Whether a function's features may give it an instruction that its GPU lacks."""

import re
from collections.abc import Callable

from wavelens.amdgpu.processors import Processor
from wavelens.analysis.facts import Facts
from wavelens.caches import bounded_cache

_ADDS_NO_INSTRUCTIONS = re.compile(
    r"wavefrontsize\d+|cumode|xnack|sramecc|tgsplit|precise-memory|(real-)?true16|unaligned-.*|enable-.*"
    r"|architected-.*|flat-for-global|promote-alloca|max-private-.*|load-store-opt|.*-denormals|fast-fmaf"
    r"|trap-handler|dumpcode|auto-waitcnt-before-barrier|back-off-barrier|si-scheduler|.*-bug"
)
_GENERATIONS: dict[str, Callable[[Processor], bool]] = {
    "ci-insts": lambda gpu: gpu.major >= 7,
    "16-bit-insts": lambda gpu: gpu.major >= 8,
    "gfx8-insts": lambda gpu: gpu.major >= 8,
    "gfx9-insts": lambda gpu: gpu.major >= 9,
    "gfx90a-insts": lambda gpu: gpu.is_gfx90a_family,
    "gfx940-insts": lambda gpu: gpu.is_gfx940_family,
    "gfx950-insts": lambda gpu: gpu.name == "gfx950",
    "gfx10-insts": lambda gpu: gpu.major >= 10,
    "gfx10-3-insts": lambda gpu: gpu.version >= (10, 3, 0),
    "gfx11-insts": lambda gpu: gpu.major >= 11,
    "gfx12-insts": lambda gpu: gpu.major >= 12,
    "gfx1250-insts": lambda gpu: gpu.is_gfx1250_family,
}
# These are named after their instructions, so they add only intrinsics that share a word with them.
_NAMED_AFTER_INSTRUCTIONS = re.compile(
    r"(?!gfx).*-insts?|atomic-.*|dpp.*|clusters|permlane\d+-swap|s-memrealtime|gws|gds"
)
_OTHER_WORDS = {
    "mai": "mfma",
    "dl": "dot",
    "fp8e5m3": "fp8",
    "conversion": "cvt",
    "mcast": "cluster",
    "clusters": "cluster",
    "transpose": ".tr",
    "gds": "ds.",
}


def may_gain(name: str, facts: Facts) -> bool:
    """Whether the function may be compiled with a feature that adds the named intrinsic or operand."""
    function, target = facts.function, facts.target
    if function.header.problem or (function.scope.module.is_partial and not function.attributes.is_complete):
        return True
    return target.processor is not None and _may_add(target.features, target.processor, name)


@bounded_cache(256)
def _may_add(features: str, processor: Processor, name: str) -> bool:
    added = (each.strip().lower().removeprefix("+") for each in features.split(","))
    return any(_feature_may_add(each, processor, name) for each in added if each and each[0] != "-")


def _feature_may_add(feature: str, processor: Processor, name: str) -> bool:
    if feature in _GENERATIONS:
        return not _GENERATIONS[feature](processor)
    if _NAMED_AFTER_INSTRUCTIONS.fullmatch(feature):
        words = (_OTHER_WORDS.get(word, re.sub(r"(?<=dot)\d+", "", word)) for word in feature.split("-"))
        return any(word in name for word in words if len(word) > 2)
    return not _ADDS_NO_INSTRUCTIONS.fullmatch(feature)
