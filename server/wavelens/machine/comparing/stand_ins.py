"""Meanings for a comparison: those of `semantics`, with stand-ins for what lies outside the module."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.target import Target
from wavelens.ir.attributes import Attributes
from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.machine.comparing.behaviour import Behaviour
from wavelens.machine.comparing.effects import Effect, Part, operand_parts
from wavelens.machine.comparing.hashing import hash_of, hash_of_name, scrambled
from wavelens.machine.comparing.latitude import Latitude, has_latitude, quieted
from wavelens.machine.comparing.texels import is_texel_access, texel_operation
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.meanings import Meanings
from wavelens.semantics.arrays.values import (
    Array,
    LaneValue,
    Marked,
    add_marks,
    as_bits,
    lane_marks,
    undefined_bits,
)
from wavelens.semantics.errors import NotModelled
from wavelens.syntax import types
from wavelens.syntax.names import spell_name
from wavelens.syntax.types import PointerType

_ANSWERS = 64


class StandIns(Meanings):
    def __init__(
        self,
        function: Function,
        target: Target,
        current: Callable[[], Behaviour],
        assumed: set[tuple[str, bool]],
    ) -> None:
        """`assumed` gains each callee whose result is made up, with whether it was taken to be pure."""
        super().__init__(function, target)
        self._current = current
        self._assumed = assumed

    def operation(self, instruction: Instruction) -> Operation:
        if isinstance(instruction, Call):
            if is_texel_access(name := intrinsic_of(instruction) or ""):
                return texel_operation(instruction, name, self.setting, self._record)
            if name == "s.sendmsghalt":
                return lambda *_: None  # The listener takes it as an effect, and the wave is woken again.
            if instruction.callee_name and not instruction.callee_name.startswith(
                ("llvm.", "__ocml_", "__ockl_")
            ):
                return self._declared_call(instruction, instruction.callee_name)
        plain = super().operation(instruction)
        if instruction.opcode == "freeze":
            return lambda group, value: self._freeze(plain(group, value))
        return self._with_latitude(instruction, plain) if has_latitude(instruction) else plain

    @cached_property
    def _keeping_denormals(self) -> Meanings:
        meanings = Meanings(self._function, self.setting.target)
        meanings.setting = replace(self.setting, flushed=frozenset())
        return meanings

    def _with_latitude(self, instruction: Instruction, plain: Operation) -> Operation:
        is_median = intrinsic_of(instruction) == "fmed3"
        may_keep = self.setting.flushed and not intrinsic_of(instruction)
        latitude = Latitude(
            instruction, plain, self._keeping_denormals.operation(instruction) if may_keep else None
        )

        def operation(group: Group, *operands: LaneValue) -> LaneValue:
            variation = self._current().variation
            if is_median and self._current().subject.is_after:
                # LLVM reorders a median's operands as if every NaN were quiet, which it may assume.
                operands = tuple(map(quieted, operands))
            return latitude.run(variation, group, *operands) if variation else plain(group, *operands)

        return operation

    def _freeze(self, value: LaneValue) -> LaneValue:
        """The second version must be right whatever it picks, so it gets one choice and no mark."""
        behaviour = self._current()
        if type(value) is tuple:
            return tuple(map(self._freeze, value))
        if type(value) is not Marked or not behaviour.subject.is_after:
            return value
        data, open_bits = as_bits(value.data), undefined_bits(value)
        # Of an odd width's spare bits none may be set, so the choice is between 0 and 1.
        chosen = data & ~open_bits | open_bits & (behaviour.trial.seed % 2)
        return chosen.view(value.data.dtype)

    def _record(self, group: Group, name: str, parts: Sequence[Part]) -> None:
        behaviour = self._current()
        behaviour.effects.append(Effect(name, behaviour.group.instruction, behaviour.group.lanes.mask, parts))

    def _declared_call(self, call: Call, name: str) -> Operation:
        """It leaves memory alone and returns some number, which is one thing that any such callee may do."""
        is_pure = _only_reads(call.attributes)
        form = None if call.type is types.VOID else self.form(call.type)
        if isinstance(call.type.scalar, PointerType):
            raise NotModelled(f"`@{name}`, which returns a pointer")
        if form:
            declared = call.prototype.type if call.prototype else None
            if declared and declared.result != call.type:
                # A small number of one type is not the same bits as that number of the other.
                raise NotModelled(f"a call to `@{name}` with another result type than it has")
            self._assumed.add((name, is_pure))

        def operation(group: Group, *operands: LaneValue) -> LaneValue:
            behaviour = self._current()
            if is_pure:
                question = hash_of("operands", operands)
            else:
                self._record(group, f"a call to @{spell_name(name)}", operand_parts(call, operands))
                made = behaviour.calls_made.get(name, np.zeros(group.size, np.uint64))
                behaviour.calls_made[name] = made + behaviour.group.lanes.mask
                question = hash_of("call", made * group.size + np.arange(group.size, dtype=np.uint64))
            if form is None:
                return None
            behaviour.calls_answered[name] = None
            words: Array = question + hash_of_name(f"{name} {behaviour.trial.seed}")
            if form.shape:
                words = words[:, None] + np.arange(form.elements, dtype=np.uint64)
            answer = (scrambled(words) % min(_ANSWERS, 1 << form.bits)).astype(form.dtype)
            marks = lane_marks(*operands) if is_pure else None
            return answer if marks is None else add_marks(answer, marks)

        return operation


def _only_reads(attributes: Attributes) -> bool:
    if "memory" in attributes:
        return "write" not in attributes.words["memory"]
    return "readnone" in attributes or "readonly" in attributes
