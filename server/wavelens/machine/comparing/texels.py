"""Stands in for images and formatted buffers, which the machine does not model.

A read gives a number that depends on all that selects the texel, and on nothing else. So two reads agree if
they ask for the same texel in whatever words, and otherwise they almost surely differ. A store is an effect.
"""

import re
from collections.abc import Callable, Sequence

import numpy as np

from wavelens.amdgpu.catalogue import parameters_of
from wavelens.ir.instructions import Call
from wavelens.machine.comparing.effects import Part
from wavelens.machine.comparing.hashing import hash_of, hash_of_name, scrambled
from wavelens.semantics.arrays.forms import Setting
from wavelens.semantics.arrays.group import Cause, Group, Operation
from wavelens.semantics.arrays.values import (
    POISON,
    UNDEFINED,
    Array,
    LaneValue,
    Marked,
    add_marks,
    data_of,
    immediate,
    lane_marks,
    rearranged,
)
from wavelens.semantics.errors import NotModelled
from wavelens.syntax import types

Recorder = Callable[[Group, str, Sequence[Part]], None]

_TEXEL_ACCESS = re.compile(
    r"image\.(sample|gather4|load|store|msaa|getlod|getresinfo|atomic)\..*"
    r"|((raw|struct)\.(ptr\.)?)?(tbuffer\.(load|store)|buffer\.(load|store)\.format)"
)
_COMPONENTS = "xyzw"
_ALL_COMPONENTS = 0b1111
_COORDINATES = ("s", "t", "r", "slice", "face", "fragid", "mip")
# These only announce an operand, which does nothing if it is zero.
_OPTIONAL_WORDS = ("b", "o", "mip", "ptr")
# A half holds each result exactly, so that asking for 16 bits changes nothing.
_LEVELS = 2047


def is_texel_access(intrinsic: str) -> bool:
    return bool(_TEXEL_ACCESS.fullmatch(intrinsic))


def texel_operation(call: Call, intrinsic: str, setting: Setting, record: Recorder) -> Operation:
    names = [each.name or str(each.index) for each in parameters_of(intrinsic, call.argument_count)]
    is_store, gpu = ".store" in intrinsic, setting.target.processor
    # Some reads give a status beside the texel.
    has_status = isinstance(call.type, types.StructType)
    texel_type = types.member(call.type, 0) if has_status else call.type
    if not names:
        raise NotModelled(f"`{intrinsic}` with these operands")
    words = ["l" if word == "lz" else word for word in intrinsic.split(".") if word not in _OPTIONAL_WORDS]
    kind = hash_of_name(".".join(words).replace("darray", "d"))
    longest_side = 1 << 16 if gpu is None or gpu.has_64k_images else 1 << 15
    takes_one_component = intrinsic.startswith(("image.gather4", "image.msaa"))

    def selection(operands: dict[str, LaneValue]) -> LaneValue:
        total = kind
        for name, operand in operands.items():
            value = data_of(operand)
            if name == "lod":
                value = np.maximum(value, np.zeros(1, value.dtype))
            elif name in _COORDINATES and value.dtype.kind == "u":
                # Whatever lies outside every image reads alike.
                value = np.minimum(value.astype(np.uint64), longest_side)
            # A mask of 0 is no mask of 1, although both give the first element.
            total = total + hash_of(name, value + 1 if name == "dmask" else value)
        marks = lane_marks(*operands.values())
        return total if marks is None else add_marks(total, marks)

    def operation(group: Group, *values: LaneValue) -> LaneValue:
        operands = dict(zip(names, values, strict=True))
        has_mask = "dmask" in operands and not takes_one_component and immediate(operands["dmask"])
        mask = immediate(operands.pop("dmask")) & _ALL_COMPONENTS if has_mask else _ALL_COMPONENTS
        components = [index for index in range(len(_COMPONENTS)) if mask & (1 << index)]
        if is_store:
            data = operands.pop(names[0])
            parts = _stored_parts(data, call.operand_types[0].scalar, components, setting)
            record(
                group,
                "a store of a texel",
                [Part("the hash of the place", types.I64, selection(operands)), *parts],
            )
            return None
        texel = selection(operands)
        if call.type is types.VOID or ".atomic." in intrinsic:
            record(group, "a request for a texel", [Part("the hash of the operands", types.I64, texel)])
        if call.type is types.VOID:
            return None
        result = read(group, texel, components)
        return (result, (data_of(texel) % 2).astype(np.uint32)) if has_status else result

    def read(group: Group, texel: LaneValue, components: list[int]) -> LaneValue:
        form = setting.form(texel_type)
        padded = np.array([*components, *[0] * form.elements][: form.elements], np.uint64)
        levels = scrambled(data_of(texel)[:, None] + padded) % _LEVELS
        numbers = (levels.astype(np.float64) - _LEVELS // 2) / 64 if form.format else levels
        result = numbers.astype(form.dtype)
        result = add_marks(result, texel.marks) if type(texel) is Marked else result
        is_absent = np.arange(form.elements) >= len(components)
        result = group.spoil(result, is_absent[None], Cause.UNSPECIFIED, UNDEFINED)
        return result if form.shape else rearranged(lambda array: array[:, 0], result)

    return operation


def _stored_parts(data: LaneValue, type: types.Type, components: list[int], setting: Setting) -> list[Part]:
    """The hardware fills in the components after the last that is given, unless the mask has gaps."""

    def element(index: int) -> LaneValue:
        def column(array: Array) -> Array:
            return array.reshape(len(array), -1)[:, index]

        return rearranged(column, data)

    zero = np.zeros(1, data_of(data).dtype)
    count = data_of(data)[0:1].size
    given = {component: element(index) for index, component in enumerate(components[:count])}
    if components == list(range(len(components))):
        if setting.target.has("default-component-zero"):
            given = dict.fromkeys(range(len(_COMPONENTS)), zero) | given
        elif setting.target.has("default-component-broadcast"):
            given = dict.fromkeys(range(len(_COMPONENTS)), element(0)) | given
    written = np.array([sum(1 << component for component in given)], np.uint32)
    unwritten = Marked(zero, np.array([POISON], np.int32))
    return [
        Part("the mask of components", types.I32, written),
        *(
            Part(f"component {name}", type, given.get(index, unwritten))
            for index, name in enumerate(_COMPONENTS)
        ),
    ]
