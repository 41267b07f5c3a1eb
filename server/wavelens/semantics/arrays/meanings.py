"""The way in: gives the operation of an instruction, and the values of constants and of bytes."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.target import Target
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Value
from wavelens.semantics.arrays import casts, constants, floats, integers, vectors
from wavelens.semantics.arrays.codec import Codec, codec_for
from wavelens.semantics.arrays.forms import Builder, Form, Request, Setting
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import LaneValue
from wavelens.semantics.errors import NotModelled
from wavelens.syntax.types import Type

_BUILDERS: dict[str, Builder] = {
    **integers.BUILDERS,
    **floats.BUILDERS,
    **casts.BUILDERS,
    **vectors.BUILDERS,
}
_ALSO_INTRINSICS = ("icmp", "fcmp")


class Meanings:
    """For the instructions of one function. Run its operations under `numpy.errstate(all="ignore")`.

    It covers what computes a value from operands alone. Control, memory and the launch belong to the machine.
    Every method, and every operation, may raise `NotModelled`.
    """

    def __init__(self, function: Function, target: Target) -> None:
        scope = function.scope
        self.setting = Setting(target, scope.data_layout, scope.resolve)
        self._operations: dict[object, Operation] = {}
        self._codecs: dict[Type, Codec] = {}

    def operation(self, instruction: Instruction) -> Operation:
        """It takes a `Group`, then the value of each operand or argument, constants included."""
        statement = instruction.statement
        key = (statement.shape, statement.callee_name)
        operation = self._operations.get(key)
        if operation is None:
            operation = self._build(instruction)
            self._operations[key] = operation
        return operation

    def named(
        self, name: str, result: Type, operands: Sequence[Type], flags: Sequence[str] = ()
    ) -> Operation:
        """The operation of an opcode such as `add`, or of an intrinsic such as `llvm.smax` or `readlane`."""
        builder = _BUILDERS.get(name)
        if builder is None:
            raise NotModelled(f"`{name}`")
        return builder(Request(name, result, operands, flags, self.setting))

    def constant(self, value: Value, origin: int = 0, resolve: constants.Resolver | None = None) -> LaneValue:
        """`origin` goes into the marks of `undef` and `poison`."""
        return constants.constant(value, self.setting, origin, resolve)

    def zero(self, type: Type) -> LaneValue:
        return constants.filled(type, self.setting)

    def undefined(self, type: Type, mark: int) -> LaneValue:
        return constants.filled(type, self.setting, mark)

    def form(self, type: Type) -> Form:
        return self.setting.form(type)

    def dtype(self, type: Type) -> np.dtype[Any]:
        return self.setting.form(type).dtype

    def codec(self, type: Type) -> Codec:
        if type not in self._codecs:
            self._codecs[type] = codec_for(type, self.setting)
        return self._codecs[type]

    def _build(self, instruction: Instruction) -> Operation:
        name, operands = instruction.opcode, instruction.operand_types
        if isinstance(instruction, Call):
            name = called_intrinsic(instruction) or f"@{instruction.callee_name}"
            operands = operands[: instruction.argument_count]
        elif name == "extractvalue":
            return vectors.extract_value(instruction.indices)
        elif name == "insertvalue":
            return vectors.insert_value(instruction.indices)
        elif name in _ALSO_INTRINSICS:
            name += " instruction"
        return self.named(name, instruction.type, operands, instruction.flags)
