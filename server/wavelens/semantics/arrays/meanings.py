"""The way in: gives the operation of an instruction, and the values of constants and of bytes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.target import Target
from wavelens.ir.floats import FORMATS
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.opcodes import FLOAT_OPERATORS, NUMBER_CASTS
from wavelens.ir.values import Value
from wavelens.semantics.arrays import (
    assembly,
    casts,
    constants,
    floats,
    gpu_floats,
    integers,
    library,
    matrices,
    reductions,
    shuffles,
    small_floats,
    structured_flow,
    vectors,
    votes,
    whole_waves,
)
from wavelens.semantics.arrays.codec import Codec, codec_for
from wavelens.semantics.arrays.forms import Builder, Form, Request, Setting
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.values import LaneValue
from wavelens.semantics.errors import NotModelled
from wavelens.semantics.float_modes import flushes_denormal_operands, tells_nans_apart
from wavelens.syntax import types
from wavelens.syntax.names import STRING, unquote
from wavelens.syntax.types import Type

_BUILDERS: dict[str, Builder] = {
    **integers.BUILDERS,
    **floats.BUILDERS,
    **casts.BUILDERS,
    **vectors.BUILDERS,
    **reductions.BUILDERS,
    **gpu_floats.BUILDERS,
    **shuffles.BUILDERS,
    **votes.BUILDERS,
    **structured_flow.BUILDERS,
    **whole_waves.BUILDERS,
}
_CONSTRAINED = "llvm.experimental.constrained."
_USUAL_ROUNDING = ("round.tonearest", "round.dynamic")
_OPCODES = FLOAT_OPERATORS | NUMBER_CASTS - {"trunc"}
_ALSO_INTRINSICS = ("icmp", "fcmp")


def builder_for(name: str) -> Builder | None:
    families = (matrices.builder_for, small_floats.builder_for, library.builder_for, _constrained)
    return _BUILDERS.get(name) or next(filter(None, (family(name) for family in families)), None)


def _constrained(name: str) -> Builder | None:
    """Nothing here changes the rounding mode or looks at exceptions, so these are the plain operations."""
    if not name.startswith(_CONSTRAINED):
        return None
    stem = name.removeprefix(_CONSTRAINED)
    plain = "fcmp instruction" if stem in ("fcmp", "fcmps") else stem if stem in _OPCODES else f"llvm.{stem}"

    def build(request: Request) -> Operation:
        modes = [each for each in request.metadata if each.startswith("round.")]
        request.require(set(modes) <= set(_USUAL_ROUNDING), "with directed rounding")
        operands = [each for each in request.operand_types if each is not types.METADATA]
        flags = [*request.flags, request.metadata[0]] if stem.startswith("fcmp") else request.flags
        operation = _built(replace(request, name=plain, operand_types=operands, flags=flags))
        return lambda group, *values: operation(group, *values[: len(operands)])

    return build


class Meanings:
    """For the instructions of one function. Run its operations under `numpy.errstate(all="ignore")`.

    It covers what computes a value from operands alone. Control, memory and the launch belong to the machine.
    Every method, and every operation, may raise `NotModelled`.
    """

    def __init__(self, function: Function, target: Target) -> None:
        scope, attributes = function.scope, function.attributes
        flushed = frozenset(each for each in FORMATS.values() if flushes_denormal_operands(attributes, each))
        self.setting = Setting(
            target, scope.data_layout, scope.resolve, flushed, tells_nans_apart(function, target)
        )
        self._function = function
        self._operations: dict[object, Operation] = {}
        self._codecs: dict[Type, Codec] = {}

    def operation(self, instruction: Instruction) -> Operation:
        """It takes a `Group`, then the value of each operand or argument, constants included."""
        if not isinstance(instruction, Call):
            operation = self._operations.get(instruction.form)
            if operation is None:
                key = (instruction.type, instruction.opcode, instruction.flags, *instruction.operand_types)
                operation = self._shared((*key, *instruction.indices), instruction)
                self._operations[instruction.form] = operation
            return operation
        signature, callee = instruction.signature, instruction.callee_name
        # The text of assembly and of metadata decides what these do, and the signature leaves it out.
        is_shareable = callee and types.METADATA not in signature.arguments
        operation = (
            self._shared((signature, callee), instruction) if is_shareable else self._build(instruction)
        )
        inside, unfollowed = self._whole_wave_calls
        if instruction in unfollowed:
            return whole_waves.only_in_whole(None, called_intrinsic(instruction) or "")
        return whole_waves.in_all_lanes(operation) if instruction in inside else operation

    def _shared(self, key: object, instruction: Instruction) -> Operation:
        operation = self._operations.get(key)
        if operation is None:
            operation = self._operations[key] = self._build(instruction)
        return operation

    @cached_property
    def _whole_wave_calls(self) -> tuple[set[Instruction], set[Instruction]]:
        return whole_waves.whole_wave_calls(self._function)

    def named(
        self, name: str, result: Type, operands: Sequence[Type], flags: Sequence[str] = ()
    ) -> Operation:
        """The operation of an opcode such as `add`, or of an intrinsic such as `llvm.smax` or `readlane`."""
        return _built(Request(name, result, operands, flags, self.setting))

    def atomic(self, update: str, type: Type) -> Operation:
        """From the old value and the operand of `atomicrmw UPDATE`, to the value that it stores."""
        return self.named(f"atomicrmw {update}", type, (type, type))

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
        opcode = instruction.opcode
        if isinstance(instruction, Call):
            return self._build_call(instruction)
        if opcode == "extractvalue":
            return vectors.extract_value(instruction.indices)
        if opcode == "insertvalue":
            return vectors.insert_value(instruction.indices)
        name = f"{opcode} instruction" if opcode in _ALSO_INTRINSICS else opcode
        return self.named(name, instruction.type, instruction.operand_types, instruction.flags)

    def _build_call(self, call: Call) -> Operation:
        signature, callee = call.signature, call.callee_name
        name = called_intrinsic(call) or (callee if callee and callee.startswith("__") else f"@{callee}")
        literals = [not each for each in signature.unfixed]
        request = Request(
            name, call.type, signature.arguments, call.flags, self.setting, literals, _strings_of(call)
        )
        if asm := call.inline_asm:
            return assembly.copy_of(asm, request)
        if callee is None:
            raise NotModelled("an indirect call")
        return _built(request)


def _strings_of(call: Call) -> list[str]:
    if types.METADATA not in call.signature.arguments:
        return []
    texts = (
        call.function.scope.metadata_text(each.text) for each in call.arguments if each.type is types.METADATA
    )
    return [unquote(string) for text in texts for string in STRING.findall(text or "")] or [""]


def _built(request: Request) -> Operation:
    builder = builder_for(request.name)
    if builder is None:
        raise NotModelled(f"`{request.name}`")
    return builder(request)
