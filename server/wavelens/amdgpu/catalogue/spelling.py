"""Finds the intrinsic that a misspelt name was meant to be."""

from difflib import SequenceMatcher, get_close_matches

from wavelens.amdgpu.catalogue.removals import removal_of
from wavelens.amdgpu.intrinsics import PREFIX, base_name, base_names, is_type_suffix
from wavelens.caches import bounded_cache

_CUTOFF = 0.75
_LONGEST_NAME = 200


@bounded_cache(256)
def nearest_name(callee: str) -> str | None:
    """The callee with its name corrected and its type suffix kept. None if no intrinsic is close."""
    words = callee.removeprefix(PREFIX)[:_LONGEST_NAME].split(".")
    names = [name for name in base_names() if not removal_of(name)]
    best: tuple[float, str] | None = None
    # Words such as `f32` may be part of the name or of the suffix, so every split is tried.
    for count in range(len(words), 0, -1):
        typed, suffix = ".".join(words[:count]), words[count:]
        if not is_type_suffix("".join(f".{word}" for word in suffix)):
            continue
        for name in get_close_matches(typed, names, n=1, cutoff=best[0] if best else _CUTOFF):
            score = SequenceMatcher(None, name, typed).ratio()
            if best is None or score > best[0]:
                suffixed = ".".join([PREFIX + name, *suffix])
                best = score, suffixed if base_name(suffixed) else PREFIX + name
    return best[1] if best else None
