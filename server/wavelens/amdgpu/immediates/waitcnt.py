"""The counter limits of s.waitcnt, whose fields moved between generations."""

from wavelens.amdgpu.immediates.decoded import Decoded, bits, listing
from wavelens.amdgpu.processors import Processor

_COUNTED = {
    "vmcnt": "vector memory operations",
    "expcnt": "exports",
    "lgkmcnt": "LDS, GDS, scalar memory or message operations",
}
SPLIT_COUNTERS = {
    "vmcnt": ("s.wait.loadcnt", "vector memory loads"),
    "expcnt": ("s.wait.expcnt", "exports"),
    "lgkmcnt": ("s.wait.dscnt", "LDS"),
}
"""gfx12's nearest intrinsic for each old counter, and what that one counts."""


def counters_waited_for(counters: int, processor: Processor) -> dict[str, int]:
    """The limit of each counter that is not at its highest. From gfx12 on, as gfx11 would read them."""
    highest = _limits(0xFFFF, processor.major)
    return {
        name: limit for name, limit in _limits(counters, processor.major).items() if limit < highest[name]
    }


def decode_waitcnt(counters: int, processor: Processor | None) -> Decoded | None:
    if processor is None:
        return None
    if processor.major >= 12:
        return Decoded(
            "everything", f"On {processor}, the operand is ignored, and the wave waits until it is idle."
        )
    limits = counters_waited_for(counters, processor)
    if not limits:
        return Decoded("no wait", f"On {processor}, every counter is at its highest limit, so nothing waits.")
    label = " ".join(f"{name}({limit})" for name, limit in limits.items())
    conditions = [
        f"{f'at most {limit}' if limit else 'no'} {_COUNTED[name]}" for name, limit in limits.items()
    ]
    return Decoded(label, f"On {processor}, waits until {listing(conditions)} are outstanding.")


def _limits(counters: int, major: int) -> dict[str, int]:
    if major >= 11:
        return {
            "vmcnt": bits(counters, 10, 6),
            "expcnt": bits(counters, 0, 3),
            "lgkmcnt": bits(counters, 4, 6),
        }
    high_vmcnt = bits(counters, 14, 2) if major >= 9 else 0
    return {
        "vmcnt": high_vmcnt << 4 | bits(counters, 0, 4),
        "expcnt": bits(counters, 4, 3),
        "lgkmcnt": bits(counters, 8, 6 if major == 10 else 4),
    }
