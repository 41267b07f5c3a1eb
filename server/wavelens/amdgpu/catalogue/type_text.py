"""The little that the catalogue needs to know about LLVM types, given as text."""

import re

from wavelens.caches import bounded_cache

_FLOAT_MANGLING = {
    "half": "f16",
    "bfloat": "bf16",
    "float": "f32",
    "double": "f64",
    "x86_fp80": "f80",
    "fp128": "f128",
    "ppc_fp128": "ppcf128",
}
_INTEGER = re.compile(r"i\d+")
_POINTER = re.compile(r"ptr(?: addrspace\((\d+)\))?")
_TYPED_POINTER = re.compile(r"[^{]*?(?: ?addrspace\((\d+)\))? ?\*")
_SEQUENCE = re.compile(r"([<\[])(vscale x )?(\d+) x (.+)[>\]]")


@bounded_cache(1024)
def canonical(text: str) -> str:
    """One spelling per type: typed pointers become `ptr`, and address space 0 is left out."""
    if typed := _TYPED_POINTER.fullmatch(text):
        text = f"ptr addrspace({typed[1] or 0})"
    return text.replace(" addrspace(0)", "")


def fields(text: str) -> list[str] | None:
    """The fields of a literal struct; None for any other type."""
    if not text.startswith(("{", "<{")):
        return None
    body = text[text.index("{") + 1 : text.rindex("}")]
    found, start, depth = [], 0, 0
    for index, character in enumerate(body + ","):
        depth += (character in "{[<(") - (character in "}]>)")
        if character == "," and not depth:
            found.append(body[start:index].strip())
            start = index + 1
    return [field for field in found if field]


def is_of_kind(text: str, kind: str) -> bool:
    """Whether an overload of this kind takes the type. `anyint` and `anyfloat` take vectors too."""
    sequence = _SEQUENCE.fullmatch(text)
    element = sequence[4] if sequence and sequence[1] == "<" else text
    match kind:
        case "anyint":
            return bool(_INTEGER.fullmatch(element))
        case "anyfloat":
            return element in _FLOAT_MANGLING
        case "anyvector":
            return element != text
        case "anyptr":
            return bool(_POINTER.fullmatch(text))
    return True


def mangle(text: str) -> str | None:
    """The type as it appears in an intrinsic's name: `<4 x float>` is `v4f32`. None if that is not known."""
    if _INTEGER.fullmatch(text):
        return text
    if pointer := _POINTER.fullmatch(text):
        return f"p{pointer[1] or 0}"
    if (members := fields(text)) is not None:
        parts = [mangle(member) for member in members]
        return None if None in parts else f"sl_{''.join(filter(None, parts))}s"
    if sequence := _SEQUENCE.fullmatch(text):
        prefix = "a" if sequence[1] == "[" else "nxv" if sequence[2] else "v"
        element = mangle(sequence[4])
        return element and f"{prefix}{sequence[3]}{element}"
    if re.fullmatch(r"%[A-Za-z_$.][\w$.]*", text):
        return f"s_{text[1:]}s"
    return "isVoid" if text == "void" else _FLOAT_MANGLING.get(text)
