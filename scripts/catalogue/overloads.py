"""The types with which each overloaded intrinsic is probed."""

import re
from collections.abc import Iterable
from itertools import product

from wavelens.amdgpu.catalogue import Signature
from wavelens.amdgpu.catalogue.notation import read_type
from wavelens.amdgpu.catalogue.signatures import is_of_kind

_GLOBAL = "ptr addrspace(1)"
_DEFAULTS = {"any": "i32", "anyint": "i32", "anyfloat": "float", "anyptr": _GLOBAL, "anyvector": "<8 x i32>"}
_LANE_MASKS = [["i32"] * 2, ["i64"] * 2]

# The first pattern to match a name gives the lists to try; types beyond a list's end take their defaults.
_CHOICES = {
    r"ballot|inverse\.ballot|if|else|if\.break|loop|end\.cf|s\.quadmask|s\.wqm": _LANE_MASKS,
    r"icmp|fcmp": [["i32"], ["i64"]],
    r".*buffer\.atomic\.(fmin|fmax)": [["float"], ["double"]],
    r".*buffer\.atomic\.fadd|.*\.format|.*tbuffer.*|wave\.reduce\.f.*|exp|exp\.row": [["float"]],
    r"lds\.direct\.load": [["float"]],
    r"flat\.atomic.*": [["float", "ptr"], ["double", "ptr"]],
    r"global\.atomic\.fm.*": [["float"], ["double"]],
    r"exp\.compr": [["<2 x half>"]],
    r"trig\.preop": [["double"]],
    r"global\.load\.tr\.b64": [["<2 x i32>"], ["i32"]],
    r"global\.load\.tr\.b128": [["<8 x i16>"], ["<4 x i16>"]],
    r"fmad\.ftz": [["float"], ["half"]],
    r"ds\.(append|consume)": [["ptr addrspace(3)"]],
    r"make\.buffer\.rsrc": [["ptr addrspace(8)"]],
    r"addrspacecast\.nonnull": [["ptr", "ptr addrspace(3)"]],
    r"image\.bvh\.intersect\.ray": [["i32", "<3 x float>"]],
    r".*\.tr(16)?\.b128": [["<8 x i16>"]],
    r"ds\.read\.tr16\.b64": [["<4 x i16>"]],
    r".*load.*\.b128": [["<4 x i32>"]],
    r".*(load|read).*\.b96": [["<3 x i32>"]],
    r".*(load|read).*\.b64": [["<2 x i32>"]],
}
_FLOATS = ["half", "bfloat", "float", "double", "<2 x half>", "<2 x bfloat>", "<2 x float>", "<4 x float>"]
_INTEGERS = ["i16", "i32", "i64"]
_SCALARS = ["i1", "i8", *_INTEGERS, "i128", *_FLOATS[:4]]
_ODD_VECTORS = ["<2 x i8>", "<4 x i8>", "<8 x i8>", "<16 x i8>", "<3 x i16>", "<3 x half>", "<3 x bfloat>"]
_LONG_VECTORS = [
    "<6 x half>",
    "<16 x half>",
    "<5 x i32>",
    "<8 x i32>",
    "<8 x float>",
    "<3 x i64>",
    "<4 x i64>",
]
_WORDS = ["i32", "float", "<2 x i32>", "<4 x i32>", "<4 x float>", "<4 x half>"]
_TRANSPOSED = ["i32", "<2 x i32>", "<3 x i32>", "<4 x i32>", "<8 x i8>", "<2 x float>", "<4 x float>"] + [
    f"<{count} x {element}>" for count in (4, 8) for element in ("i16", "half", "bfloat")
]
_SPACES = ["ptr", *(f"ptr addrspace({number})" for number in (1, 2, 3, 4, 5, 7))]

# For the table of forms, the first pattern to match a name gives the types to try for each overload.
_VARIETIES = {
    r"if|else|if\.break|loop|end\.cf|ballot|dead|image\.(?!atomic).*|.*\.num": [],
    r"icmp": [["i32", "i64"], _INTEGERS],
    r"fcmp": [["i32", "i64"], _FLOATS[:4]],
    r"frexp\.exp": [["i16", "i32"], _FLOATS[:4]],
    r".*atomic\.(fadd|fmin|fmax)": [_FLOATS[:6]],
    r"image\.atomic\.pk.*": [["<2 x half>", "<4 x half>", "<2 x bfloat>", "<4 x bfloat>"]],
    r"image\.atomic.*": [["i32", "i64", "float", "double"], ["i16", "i32"]],
    r".*buffer\.atomic.*": [[*_INTEGERS, "float", "double"]],
    r".*(\.format|tbuffer).*": [
        [*_WORDS, "i16", "half", "bfloat", "i64", "double", "<3 x half>", "<8 x half>"]
    ],
    # With a divergent offset it is an ordinary buffer load, which takes more types.
    r"s\.buffer\.load": [["i8", "i16", *_WORDS[:-1], "<8 x i32>", "<16 x i32>"]],
    r".*buffer\.(load|store)": [[*_SCALARS, *_WORDS, *_ODD_VECTORS, *_LONG_VECTORS]],
    r".*\.tr\d*\.b\d+": [_TRANSPOSED],
    r"load\.to\.lds|ds\.(append|consume)|s\.prefetch\.data": [_SPACES],
    r"read(first)?lane|writelane|permlane.*|(update|mov)\.dpp8?|set\.inactive|wave\.shuffle": [
        [*_SCALARS, *_ODD_VECTORS[1::2], "<2 x half>"]
    ],
    r"wave\.reduce.*": [[*_INTEGERS, "half", "float", "double"]],
    r"exp|exp\.row": [["i32", "half", "float"]],
}
_VARIETIES_BY_KIND = {"anyfloat": _FLOATS, "anyint": _INTEGERS}
_ELEMENTS = {"f32": "float", "f16": "half", "bf16": "bfloat", "bf16f32": "bfloat", "i32": "i32"}
_PACKED_BITS = {"iu4": 4, "f4": 4}


def overloads_to_try(base: str, signature: Signature) -> list[list[str]]:
    if not signature.overloads:
        return [[]]
    if base.startswith(("wmma.", "swmmac.")):
        return _matrix_overloads(base, signature)
    if base.startswith("image.") and "bvh" not in base:
        return [_image_overloads(base, signature)]
    defaults = [_DEFAULTS[kind] for kind in signature.overloads]
    choices = next((lists for pattern, lists in _CHOICES.items() if re.fullmatch(pattern, base)), [defaults])
    return [(chosen + defaults[len(chosen) :])[: len(defaults)] for chosen in choices]


def forms_to_try(base: str, signature: Signature) -> list[list[str]]:
    """Overloads that people write, whether or not any processor takes them."""
    if has_fixed_shapes(base):
        return _matrix_forms(base, signature)
    if not signature.overloads or "f8f6f4" in base:
        return []
    by_kind = [_VARIETIES_BY_KIND.get(signature.overloads[0], [])] * (len(signature.overloads) == 1)
    varieties = next((each for pattern, each in _VARIETIES.items() if re.fullmatch(pattern, base)), by_kind)
    usual = overloads_to_try(base, signature)[0]
    choices = ([*chosen, *usual[len(chosen) :]] for chosen in product(*varieties) if chosen)
    return _distinct(each for each in choices if _fits(each, signature))


def has_fixed_shapes(base: str) -> bool:
    """The `f8f6f4` forms do not: the size of each operand goes with the format that an immediate names."""
    return base.startswith(("wmma.", "swmmac.")) and "f8f6f4" not in base


def _fits(overloads: list[str], signature: Signature) -> bool:
    return all(map(is_of_kind, map(read_type, overloads), signature.overloads))


def _image_overloads(base: str, signature: Signature) -> list[str]:
    types = [_DEFAULTS[kind] for kind in signature.overloads]
    if re.match(r"image\.atomic\.pk\.add", base):
        types[0] = "<2 x bfloat>" if ".bf16" in base else "<2 x half>"
    elif re.match(r"image\.(gather4|msaa)", base):
        types[0] = "<4 x float>"
    elif re.match(r"image\.(?!atomic)|image\.atomic\.(fm|.*flt)", base):
        types[0] = "float"
    descriptors = {"rsrc": "<8 x i32>", "sampler": "<4 x i32>"}
    for parameter in signature.parameters:
        if parameter.name in descriptors:
            types[int(parameter.type.text[1:])] = descriptors[parameter.name]
    return types


def _matrix_overloads(base: str, signature: Signature) -> list[list[str]]:
    """The usual operands: spread evenly over 32 or 64 lanes, or repeated as gfx11 has them."""
    shares = [(32, 32, 32), (64, 64, 64), (64, 32, 32), (32, 16, 16), (16, 16, 16), (64, 16, 16)]
    if "bf16f32" in base and "swmmac" in base:
        return [_matrix_types(base, signature, 32, 32, 32, "i32", is_wide=True)]
    indices = ("i64", "i32") if "x128." in base else ("i32",)
    return _distinct(_matrix_types(base, signature, *each, index) for each in shares for index in indices)


def _matrix_forms(base: str, signature: Signature) -> list[list[str]]:
    """Each way to spread the operands over the lanes, with every type of index."""
    indices = ("i8", "i16", "i32", "i64", "<2 x i32>")
    spreads = [(c, ab, ab) for c, ab in product((16, 32, 64), repeat=2)]
    if base.startswith("swmmac"):
        spreads = [(32, 32, 32), (64, 64, 64), (64, 32, 64)]
    return _distinct(
        _matrix_types(base, signature, *each, index, is_wide)
        for each in spreads
        for index in indices
        for is_wide in (False, True)
    )


def _matrix_types(
    base: str,
    signature: Signature,
    c_lanes: int,
    a_lanes: int,
    b_lanes: int,
    index: str,
    is_wide: bool = False,
) -> list[str]:
    """The overloaded types when each matrix is spread over so many lanes. `is_wide` makes bf16f32 `float`."""
    shape = re.search(r"\.(\w+)\.(\d+)x(\d+)x(\d+)\.(\w+)", base)
    assert shape, base
    result, source = shape[1], shape[5]
    rows, columns, depth = map(int, shape.group(2, 3, 4))
    slots = {each.type.text: each.name or "" for each in reversed(signature.parameters)} | {"$0": "result"}
    roles = [slots[f"${number}"] for number in range(len(signature.overloads))]
    kinds = dict(zip(roles, signature.overloads, strict=True))

    def operand(role: str, element: str, count: int) -> str:
        if element not in _ELEMENTS:
            words = count * _PACKED_BITS.get(element, 8) // 32
            return f"<{words} x i32>" if words > 1 else "i32"
        if element == "bf16f32" and is_wide:
            return f"<{count} x float>"
        is_raw_bf16 = element == "bf16" and kinds.get(role) == "anyint"
        return f"<{count} x {'i16' if is_raw_bf16 else _ELEMENTS[element]}>"

    sparsity = 2 if base.startswith("swmmac") else 1
    types = {
        "result": operand("result", result, rows * columns // c_lanes),
        "a": operand("a", source, rows * depth // a_lanes // sparsity),
        "b": operand("b", source, columns * depth // b_lanes),
        "c": f"<{rows * columns // c_lanes} x float>",
        "index": index,
    }
    return [types[role] for role in roles]


def _distinct(choices: Iterable[list[str]]) -> list[list[str]]:
    return [list(each) for each in dict.fromkeys(map(tuple, choices))]
