"""Constants as values that all lanes share."""

from collections.abc import Callable

import numpy as np

from wavelens.ir.constants import (
    Compound,
    ConstantExpression,
    FloatConstant,
    GlobalAddress,
    IntConstant,
    NullPointer,
    Poison,
    Undef,
    VectorConstant,
)
from wavelens.ir.values import MetadataValue, Value
from wavelens.semantics.arrays.codec import members_of
from wavelens.semantics.arrays.forms import Setting
from wavelens.semantics.arrays.values import POISON, UNDEFINED, Array, LaneValue, Marked, rearranged
from wavelens.semantics.errors import NotModelled
from wavelens.syntax import types
from wavelens.syntax.names import unquote
from wavelens.syntax.types import Type

Resolver = Callable[[Value], LaneValue]
"""Gives the value of a global's address or of a constant expression."""


def filled(type: Type, setting: Setting, mark: int = 0) -> LaneValue:
    """All bits zero, and every element with that mark."""
    if type in (types.VOID, types.TOKEN, types.METADATA):
        return None
    members = members_of(type, setting)
    if members is not None:
        by_type = {member: filled(member, setting, mark) for member in set(members)}
        return tuple(by_type[member] for member in members)
    form = setting.form(type)
    data = np.zeros((1, *form.shape), form.dtype)
    return Marked(data, np.full(data.shape, mark, np.int32)) if mark else data


def constant(value: Value, setting: Setting, origin: int = 0, resolve: Resolver | None = None) -> LaneValue:
    match value:
        case IntConstant():
            return np.array([value.value], setting.form(value.type).dtype)
        case FloatConstant():
            return _float_array([value.value.bits], value.type, setting)
        case Poison():
            return filled(value.type, setting, POISON | origin)
        case Undef():
            return filled(value.type, setting, UNDEFINED | origin)
        case VectorConstant():
            return _vector(value, setting, origin, resolve)
        case GlobalAddress() | ConstantExpression() if resolve:
            return resolve(value)
        case Compound() if (
            not isinstance(value, ConstantExpression) and members_of(value.type, setting) is not None
        ):
            return tuple(constant(member, setting, origin, resolve) for member in value.operands)
    if isinstance(value, NullPointer) or value.text == "zeroinitializer":
        return filled(value.type, setting)
    if isinstance(value, MetadataValue) or value.type is types.TOKEN:
        return None
    if value.text.startswith('c"'):
        return tuple(
            np.frombuffer(unquote(value.text[1:]).encode("utf-8", "surrogateescape"), np.uint8)[:, None]
        )
    raise NotModelled(f"the constant `{value.typed_text[:80]}`")


def _vector(value: VectorConstant, setting: Setting, origin: int, resolve: Resolver | None) -> LaneValue:
    elements = value.elements
    numbers = [each.value for each in elements if isinstance(each, IntConstant)]
    if len(numbers) == len(elements):
        return np.array([numbers], setting.form(value.type).dtype)
    patterns = [each.value.bits for each in elements if isinstance(each, FloatConstant)]
    if len(patterns) == len(elements):
        return _float_array(patterns, value.type, setting)[None]
    values = [constant(each, setting, origin, resolve) for each in elements]
    return rearranged(lambda *columns: np.stack(columns, axis=1), *values)


def _float_array(patterns: list[int], type: Type, setting: Setting) -> Array:
    dtype = setting.form(type).dtype
    return np.array(patterns, f"u{dtype.itemsize}").view(dtype)
