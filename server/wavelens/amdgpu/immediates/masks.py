"""Operands in which each bit selects something: components, floating-point classes, kinds of instruction."""

from wavelens.amdgpu.immediates.decoded import Decoded, listing, set_bits

EXPORT_ENABLING_BITS = {"exp": (1, 2, 4, 8), "exp.row": (1, 2, 4, 8), "exp.compr": (3, 12)}
"""For each source of an export, the bits of its mask that enable it."""

_ALL_CLASSES = 0x3FF
# Named as in `nofpclass`. A pair of classes comes before its two halves.
_CLASSES = (
    (0x003, "nan", "NaN"),
    (0x001, "snan", "signalling NaN"),
    (0x002, "qnan", "quiet NaN"),
    (0x204, "inf", "infinity"),
    (0x004, "ninf", "-infinity"),
    (0x200, "pinf", "+infinity"),
    (0x060, "zero", "zero"),
    (0x020, "nzero", "-0"),
    (0x040, "pzero", "+0"),
    (0x090, "sub", "subnormal values"),
    (0x010, "nsub", "negative subnormal values"),
    (0x080, "psub", "positive subnormal values"),
    (0x108, "norm", "normal values"),
    (0x008, "nnorm", "negative normal values"),
    (0x100, "pnorm", "positive normal values"),
)
_INSTRUCTION_KINDS = {
    "ALU": "all arithmetic",
    "VALU": "vector arithmetic",
    "SALU": "scalar arithmetic",
    "MFMA": "matrix operations",
    "VMEM": "vector memory accesses",
    "VMEM_READ": "vector memory reads",
    "VMEM_WRITE": "vector memory writes",
    "DS": "LDS accesses",
    "DS_READ": "LDS reads",
    "DS_WRITE": "LDS writes",
    "TRANS": "transcendental operations",
    "LDSDMA": "direct copies into LDS (after LLVM 22)",
}


def classes_named(words: str) -> int:
    """The mask for what stands inside `nofpclass(...)`."""
    masks = {"all": _ALL_CLASSES, **{word: mask for mask, word, _ in _CLASSES}}
    total = 0
    for word in words.split():
        total |= int(word) if word.isascii() and word.isdigit() and len(word) < 5 else masks.get(word, 0)
    return total


def decode_dmask(dmask: int, base: str) -> Decoded:
    components = set_bits(dmask, "xyzw")
    if not components:
        return Decoded("none", "No component is selected.")
    noun = f"component{'s' * (len(components) > 1)} {listing(components)}"
    if base.startswith(("image.gather4", "image.msaa.load")):
        detail = f"Each element of the result is {noun} of another texel or sample."
    else:
        detail = f"The {'data' if '.store.' in base else 'result'} holds {noun}, with no gaps."
    return Decoded("".join(components), detail)


def decode_class_mask(mask: int) -> Decoded:
    """The mask of llvm.amdgcn.class and of llvm.is.fpclass."""
    left = mask & _ALL_CLASSES
    if left in (0, _ALL_CLASSES):
        return Decoded("all", "True for every value.") if left else Decoded("none", "False for every value.")
    found = {}
    for class_bits, name, phrase in _CLASSES:
        if left & class_bits == class_bits:
            found[name] = phrase
            left &= ~class_bits
    return Decoded("|".join(found), f"True for {listing(list(found.values()))}.")


def decode_sched_barrier_mask(mask: int) -> Decoded:
    label, kinds = _instruction_kinds(mask)
    return Decoded(
        label, f"The scheduler may move {f'only {kinds}' if kinds else 'nothing'} across this point."
    )


def decode_sched_group_mask(mask: int) -> Decoded:
    label, kinds = _instruction_kinds(mask)
    return Decoded(label, f"The group is made of {kinds or 'no instructions'}.")


def _instruction_kinds(mask: int) -> tuple[str, str]:
    names = set_bits(mask, list(_INSTRUCTION_KINDS))
    return ("|".join(names), listing([_INSTRUCTION_KINDS[name] for name in names])) if names else ("none", "")
