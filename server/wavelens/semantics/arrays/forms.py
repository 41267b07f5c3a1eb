"""How each type is held in arrays, and what a builder of operations is told."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

from wavelens.amdgpu.target import Target
from wavelens.ir.data_layout import DataLayout
from wavelens.ir.floats import FORMATS, FloatFormat
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.errors import NotModelled
from wavelens.syntax.types import IntType, PointerType, Type, VectorType

MOST_BITS = 4096
MOST_ELEMENTS = 4096
"""Of one value. A short line could otherwise ask for any amount of memory."""

BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
FLOAT_DTYPES: dict[str, np.dtype[Any]] = {
    "half": np.dtype(np.float16),
    "bfloat": BFLOAT16,
    "float": np.dtype(np.float32),
    "double": np.dtype(np.float64),
}


class Form(NamedTuple):
    """A number or pointer, or a vector of them."""

    dtype: np.dtype[Any]
    bits: int
    """Of one element."""
    shape: tuple[int, ...]
    """Of one lane: empty for a scalar."""
    format: FloatFormat | None = None

    @property
    def elements(self) -> int:
        return self.shape[0] if self.shape else 1

    @property
    def total_bits(self) -> int:
        return self.bits * self.elements

    @property
    def fills_dtype(self) -> bool:
        """Whether the array's bytes are those that memory would hold."""
        return self.bits == 8 * self.dtype.itemsize and self.dtype.kind != "O"


def integer_form(bits: int, shape: tuple[int, ...] = ()) -> Form:
    if bits == 1:
        return Form(np.dtype(np.bool_), 1, shape)
    return Form(np.min_scalar_type((1 << bits) - 1), bits, shape)


def form_of(type: Type, layout: DataLayout) -> Form:
    shape: tuple[int, ...] = ()
    if isinstance(type, VectorType):
        if type.scalable or not 0 < type.count <= MOST_ELEMENTS:
            raise NotModelled(f"the type {type}")
        shape = (type.count,)
    match type.scalar:
        case IntType(bits=bits) if 0 < bits <= MOST_BITS:
            return integer_form(bits, shape)
        case PointerType(address_space=int(space)) if 0 < layout.pointer_bits(space) <= MOST_BITS:
            return integer_form(layout.pointer_bits(space), shape)
        case scalar if scalar.text in FORMATS:
            return Form(FLOAT_DTYPES[scalar.text], FORMATS[scalar.text].width, shape, FORMATS[scalar.text])
    raise NotModelled(f"the type {type}")


@dataclass(frozen=True)
class Setting:
    """What bears on the operations of one function."""

    target: Target
    layout: DataLayout
    resolve: Callable[[Type], Type]
    """Gives the body of a named type."""
    flushed: frozenset[FloatFormat] = frozenset()
    """The formats whose denormals count as zero."""
    tells_nans_apart: bool | None = None
    """Whether the median treats a signalling NaN unlike a quiet one. None if unknown."""

    def form(self, type: Type) -> Form:
        return form_of(self.resolve(type), self.layout)


@dataclass(frozen=True)
class Request:
    """An operation to build. It leaves out the values of constants, so many instructions share one."""

    name: str
    """An opcode, an intrinsic as `called_intrinsic` names it, or a library function."""
    result_type: Type
    operand_types: Sequence[Type]
    flags: Sequence[str]
    setting: Setting
    literals: Sequence[bool] = ()
    """For each argument of a call, whether it is written as a constant."""
    metadata: Sequence[str] = ()
    """The strings among its metadata arguments."""

    @cached_property
    def result(self) -> Form:
        return self.setting.form(self.result_type)

    @cached_property
    def operands(self) -> list[Form]:
        return [self.setting.form(each) for each in self.operand_types]

    def operand(self, index: int) -> Form:
        return self.setting.form(self.operand_types[index])

    def require(self, holds: object, what: str = "with these types") -> None:
        if not holds:
            raise NotModelled(f"`{self.name}` {what}")


Builder = Callable[[Request], Operation]


def always(operation: Operation) -> Builder:
    """For an operation that serves every type."""
    return lambda request: operation
