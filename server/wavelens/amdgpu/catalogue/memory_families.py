"""The buffer and image intrinsics, whose names spell out their operands."""

_COORDINATES = {
    "1d": ("s", ""),
    "2d": ("s t", ""),
    "3d": ("s t r", ""),
    "cube": ("s t", "face"),
    "1darray": ("s", "slice"),
    "2darray": ("s t", "slice"),
    "2dmsaa": ("s t", "fragid"),
    "2darraymsaa": ("s t", "slice fragid"),
}
_IMAGE_OPERATIONS = {
    "atomic": "Atomically updates one texel of an image and returns its old value",
    "gather4": "Returns one component of each of the four texels that a bilinear sample would blend",
    "getlod": "Returns the level of detail that a sample at these coordinates would use",
    "getresinfo": "Returns an image's width, height, depth and number of mip levels",
    "load": "Reads one texel of an image, unfiltered",
    "msaa": "Reads one component from several samples of a multisampled texel",
    "sample": "Samples an image through a sampler",
    "store": "Writes one texel of an image",
}
_IMAGE_MODIFIERS = {
    "b": "a bias on the level of detail",
    "c": "a depth comparison",
    "cd": "coarse explicit gradients",
    "cl": "a clamp on the level of detail",
    "d": "explicit gradients",
    "l": "an explicit level of detail",
    "lz": "level of detail 0",
    "mip": "an explicit mip level",
    "nortn": "no result",
    "o": "a texel offset",
}


def describe_image(base: str) -> list[str] | None:
    """The sentence and the parameter names."""
    words = base.split(".")
    dimension = next((word for word in words if word in _COORDINATES), None)
    if words[0] != "image" or words[1] not in _IMAGE_OPERATIONS or dimension is None:
        return None
    modifiers = [_IMAGE_MODIFIERS[word] for word in words if word in _IMAGE_MODIFIERS]
    sentence = _IMAGE_OPERATIONS[words[1]] + (f", with {' and '.join(modifiers)}." if modifiers else ".")
    data = {"atomic": _atomic_data(words), "store": "data dmask"}.get(words[1], "dmask")
    address = "mip" if words[1] == "getresinfo" else _image_address(words, dimension)
    sampler = "sampler@ unorm" if words[1] in ("sample", "gather4", "getlod") else ""
    return [sentence, f"{data} {address} rsrc@ {sampler} texfailctrl cachepolicy"]


def _image_address(words: list[str], dimension: str) -> str:
    axes, layers = _COORDINATES[dimension]
    gradients = " ".join(f"d{axis}d{direction}" for direction in "hv" for axis in axes.split())
    before = {"o": "offset", "b": "bias", "c": "zcompare", "d": gradients, "cd": gradients}
    after = {"l": "lod", "cl": "clamp", "mip": "mip"}
    leading = [names for word, names in before.items() if word in words]
    trailing = [names for word, names in after.items() if word in words]
    return " ".join([*leading, axes, layers, *trailing])


def _atomic_data(words: list[str]) -> str:
    return "data compare" if "cmpswap" in words else "data"


def describe_buffer(base: str) -> list[str] | None:
    """The sentence and the parameter names of a `raw.` or `struct.` intrinsic."""
    words = base.split(".")
    if words[0] not in ("raw", "struct"):
        return None
    index = "vindex" if words[0] == "struct" else ""
    place = "a buffer, at an element index and a byte offset" if index else "a buffer, at a byte offset"
    if "lds" in words:
        names = f"rsrc@ lds_base! size {index} voffset soffset@ offset cachepolicy"
        return [f"Copies from {place}, straight into LDS.", names]
    if "load" in words:
        data, action = "", "Atomically loads from" if "atomic" in words else "Loads from"
    elif "store" in words:
        data, action = "data", "Stores to"
    else:
        data, action = _atomic_data(words), "Returns the old value of an atomic update to"
    is_typed = "tbuffer" in words
    source = "the call" if is_typed else "the descriptor"
    conversion = f", converting by the format in {source}" if is_typed or "format" in words else ""
    names = f"{data} rsrc@ {index} voffset soffset@ {'format' * is_typed} cachepolicy"
    return [f"{action} {place}{conversion}.", names]
