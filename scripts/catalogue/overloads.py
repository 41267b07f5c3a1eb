"""The types with which each overloaded intrinsic is probed."""

import re

from wavelens.amdgpu.catalogue import Signature

_GLOBAL = "ptr addrspace(1)"
_DEFAULTS = {"any": "i32", "anyint": "i32", "anyfloat": "float", "anyptr": _GLOBAL, "anyvector": "<8 x i32>"}
_LANE_MASKS = [["i32"] * 2, ["i64"] * 2]

# The first pattern to match a name gives the lists to try; types beyond a list's end take their defaults.
_CHOICES = {
    r"ballot|inverse\.ballot|if|else|if\.break|loop|end\.cf|s\.quadmask|s\.wqm": _LANE_MASKS,
    r"icmp|fcmp": [["i32"], ["i64"]],
    r".*buffer\.atomic\.(fmin|fmax)": [["float"], ["double"]],
    r".*buffer\.atomic\.fadd|.*\.format|.*tbuffer.*|wave\.reduce\.f.*|exp|exp\.row": [["float"]],
    r"flat\.atomic.*": [["float", "ptr"], ["double", "ptr"]],
    r"global\.atomic\.fm.*": [["float"], ["double"]],
    r"exp\.compr": [["<2 x half>"]],
    r"trig\.preop": [["double"]],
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
            types[int(parameter.type[1:])] = descriptors[parameter.name]
    return types


def _matrix_overloads(base: str, signature: Signature) -> list[list[str]]:
    """Operands sized for wave32: spread evenly, or, as gfx11 has them, repeated in both halves."""
    shape = re.search(r"\.(\w+)\.(\d+)x(\d+)x(\d+)\.(\w+)", base)
    assert shape, base
    result, source = shape[1], shape[5]
    rows, columns, depth = map(int, shape.group(2, 3, 4))
    kinds = {
        each.name: signature.overloads[int(each.type[1:])]
        for each in signature.parameters
        if "$" in each.type
    }
    kinds["result"] = signature.overloads[0]

    def operand(role: str, element: str, count: int) -> str:
        if element not in _ELEMENTS:
            words = count * _PACKED_BITS.get(element, 8) // 32
            return f"<{words} x i32>" if words > 1 else "i32"
        is_raw_bf16 = element == "bf16" and kinds[role] == "anyint"
        return f"<{count} x {'i16' if is_raw_bf16 else _ELEMENTS[element]}>"

    sparsity = 2 if base.startswith("swmmac") else 1
    choices = []
    for copies in (1, 2) if depth == 16 else (1,):
        outputs = rows * columns // 32 * (copies if "16" in result else 1)
        types = {
            "result": operand("result", result, outputs),
            "a": operand("a", source, rows * depth * copies // 32 // sparsity),
            "b": operand("b", source, columns * depth * copies // 32),
            "c": f"<{outputs} x float>",
            "index": "i64" if depth == 128 else "i32",
        }
        slots = {each.type: each.name or "" for each in reversed(signature.parameters)} | {"$0": "result"}
        choices.append([types[slots[f"${number}"]] for number in range(len(signature.overloads))])
    return choices
