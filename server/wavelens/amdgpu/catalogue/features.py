"""What a list of subtarget features adds to a processor's own."""

import re

from wavelens.amdgpu.catalogue.support import Support, table
from wavelens.amdgpu.features import read_features
from wavelens.amdgpu.processors import Processor
from wavelens.caches import bounded_cache

_ADDS_NO_INSTRUCTIONS = re.compile(
    r"wavefrontsize\d+|cumode|xnack|sramecc|tgsplit|precise-memory|(real-)?true16|unaligned-.*|enable-.*"
    r"|architected-.*|flat-for-global|promote-alloca|max-private-.*|load-store-opt|.*-denormals|fast-fmaf"
    r"|trap-handler|dumpcode|auto-waitcnt-before-barrier|back-off-barrier|si-scheduler|.*-bug"
)
# These are named after their instructions, so they add only intrinsics that share a word with them.
_NAMED_AFTER_INSTRUCTIONS = re.compile(
    r"(?!gfx|ci-|16-bit).*-insts?|atomic-.*|dpp.*|clusters|permlane\d+-swap|s-memrealtime|gws|gds"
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


@bounded_cache(256)
def added_features(listed: str, processor: Processor) -> tuple[str, ...]:
    """Those that the list turns on and the processor is not known to have. clang lists the others too."""
    wanted = (feature for feature, is_on in read_features(listed).items() if is_on)
    return tuple(each for each in wanted if has_feature(processor, each) is not True)


def has_feature(processor: Processor, feature: str) -> bool | None:
    """None for a feature or a processor that LLVM 22 does not know."""
    row = table("features").get(feature)
    if row is None or processor.probed_as is None:
        return None
    return Support(row[table("features")["(columns)"].split().index(processor.name)]) is Support.COMPILES


@bounded_cache(256)
def may_add(listed: str, processor: Processor, name: str) -> bool:
    """Whether the features may give the processor the named intrinsic or operand."""
    return any(_feature_may_add(each, name) for each in added_features(listed, processor))


def _feature_may_add(feature: str, name: str) -> bool:
    if _NAMED_AFTER_INSTRUCTIONS.fullmatch(feature):
        words = (_OTHER_WORDS.get(word, re.sub(r"(?<=dot)\d+", "", word)) for word in feature.split("-"))
        return any(word in name for word in words if len(word) > 2)
    return not _ADDS_NO_INSTRUCTIONS.fullmatch(feature)
