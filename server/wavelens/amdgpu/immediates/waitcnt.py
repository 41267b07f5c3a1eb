"""The counter limits of s.waitcnt, whose fields moved between generations."""

from wavelens.amdgpu.immediates.decoded import Decoded, bits, listing
from wavelens.amdgpu.processors import Processor

_COUNTED = {
    "vmcnt": "vector memory operations",
    "expcnt": "exports",
    "lgkmcnt": "LDS, GDS, scalar memory or message operations",
}


def decode_waitcnt(counters: int, processor: Processor | None) -> Decoded | None:
    if processor is None:
        return None
    highest = _limits(0xFFFF, processor.major)
    limits = {
        name: limit for name, limit in _limits(counters, processor.major).items() if limit < highest[name]
    }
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
