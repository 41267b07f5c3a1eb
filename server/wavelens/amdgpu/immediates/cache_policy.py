"""The cache policy operand of buffer, image and LDS-copy intrinsics."""

from enum import Enum, auto

from wavelens.amdgpu.immediates.decoded import Decoded, bits, set_bits
from wavelens.amdgpu.processors import Processor


class Access(Enum):
    LOAD = auto()
    STORE = auto()
    ATOMIC = auto()


_FLAG_MEANINGS = {
    "glc": "coherent across the device",
    "slc": "streaming, so unlikely to be kept in the L2 cache",
    "dlc": "alters the use of the device-level cache",
    "scc": "coherent across the system",
    "sc0": "coherent across the work-group",
    "sc1": "coherent across the device",
    "nt": "non-temporal, so unlikely to be kept in a cache",
    "nv": "non-volatile",
    "swz": "the buffer is swizzled",
    "volatile": "the compiler keeps the access as it is",
}
_RETURNS = "returns the old value"
_SCOPES = {1: ("SE", "the shader engine"), 2: ("DEV", "the device"), 3: ("SYS", "the system")}
_SYSTEM_SCOPE = 3
_HINTS = {
    Access.LOAD: ["", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""],
    Access.STORE: ["", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"],
    Access.ATOMIC: ["", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "CASCADE_RT", "CASCADE_NT", "CASCADE_NT"],
}
_HINT_MEANINGS = {
    "NT": "non-temporal",
    "HT": "kept with high priority",
    "LU": "the last use of the data",
    "WB": "kept dirty with high priority",
    "NT_RT": "non-temporal in the near caches, regular in the far ones",
    "RT_NT": "regular in the near caches, non-temporal in the far ones",
    "NT_HT": "non-temporal in the near caches, high priority in the far ones",
    "NT_WB": "non-temporal in the near caches, written back late in the far ones",
    "BYPASS": "skips the caches",
    "RETURN": _RETURNS,
    "NT_RETURN": f"non-temporal, and {_RETURNS}",
    "CASCADE_RT": "may be combined in a nearer cache first",
    "CASCADE_NT": "non-temporal, and may be combined in a nearer cache first",
}


def access_of(base: str) -> Access:
    words = base.split(".")
    if "store" in words:
        return Access.STORE
    return Access.ATOMIC if "atomic" in words and "load" not in words else Access.LOAD


def decode_cache_policy(policy: int, processor: Processor | None, base: str) -> Decoded | None:
    """None for the default policy too, which needs no hint. Bits that the processor ignores are left out."""
    if processor is None:
        return None
    access = access_of(base)
    meanings = _hint_and_scope(policy, access) if processor.major >= 12 else {}
    for flag in set_bits(policy, _flag_names(processor, base)) + ["volatile"] * bits(policy, 31, 1):
        is_return_bit = access is Access.ATOMIC and flag in ("glc", "sc0")
        meanings[flag] = _RETURNS if is_return_bit else _FLAG_MEANINGS[flag]
    if "sc1" in meanings and (access is Access.ATOMIC or "sc0" in meanings):
        # The two bits are one number, except in an atomic, where `sc1` alone chooses the system.
        meanings["sc1"] = "coherent across the system"
        if access is not Access.ATOMIC:
            meanings["sc0"] = ""
    if not meanings:
        return None
    # The meanings come in the order of the label's words, so the sentence need not repeat those.
    return Decoded(" ".join(meanings), f"On {processor}, {'; '.join(filter(None, meanings.values()))}.")


def _flag_names(processor: Processor, base: str) -> list[str]:
    swizzle = "swz" * base.startswith(("raw.", "struct."))
    if processor.major >= 12:
        return [""] * 5 + ["nv", swizzle]
    device_level = "dlc" * (processor.major >= 10)
    if base.removeprefix("ptr.").startswith("s.buffer"):
        return ["glc", "", device_level]
    if processor.is_gfx940_family:
        return ["sc0", "nt", "", swizzle, "sc1"]
    return ["glc", "slc", device_level, swizzle, "scc" * processor.is_gfx90a_family]


def _hint_and_scope(policy: int, access: Access) -> dict[str, str]:
    hint, scope = bits(policy, 0, 3), bits(policy, 3, 2)
    name = _HINTS[access][hint]
    if name in ("LU", "WB") and scope == _SYSTEM_SCOPE:
        name = "BYPASS"
    elif name.startswith("CASCADE") and scope < 2:
        name = ""
    meanings = {}
    if name:
        meanings[f"TH_{access.name}_{name}"] = _HINT_MEANINGS[name]
    elif hint:
        meanings[f"th:{hint}"] = "a reserved hint"
    if scope:
        short, long = _SCOPES[scope]
        meanings[f"SCOPE_{short}"] = f"coherent across {long}"
    return meanings
