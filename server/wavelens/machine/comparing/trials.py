"""Seeded inputs: the arguments, the memory and the lanes that both versions start with."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.calls import called_intrinsic, intrinsic_of
from wavelens.amdgpu.catalogue import parameters_of
from wavelens.amdgpu.traits import traits_of
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, Convention, launch_of
from wavelens.ir.function import Function
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.machine.comparing.numbers import Flavour, Numbers
from wavelens.machine.comparing.promises import promise_of
from wavelens.machine.guess import guess_buffer, guess_launch
from wavelens.machine.launch import Triple
from wavelens.machine.memory import addresses
from wavelens.machine.memory.descriptors import make_descriptor, plain_descriptor
from wavelens.semantics.arrays.codec import members_of
from wavelens.semantics.arrays.forms import Form, integer_form
from wavelens.semantics.arrays.meanings import Meanings
from wavelens.semantics.arrays.packing import reinterpreter
from wavelens.semantics.arrays.values import POISON, Array, LaneValue, add_marks, data_of
from wavelens.syntax import types
from wavelens.syntax.types import FloatType, IntType, PointerType, Type

BYTES_BETWEEN_LANES = 256
# A prime, so that no usual stride meets the same numbers in each step.
_NUMBERS_IN_MEMORY = 251
_RECORD_BYTES = 16
_FIRST_DESCRIBED_ADDRESS = 1 << 46
_DESCRIPTOR_SPACES = (AddressSpace.BUFFER_RESOURCE, AddressSpace.BUFFER_FAT_POINTER)
_BUFFER_OFFSETS = ("voffset", "soffset", "offset", "vindex")
# A real kernel does its work only with sizes like these. Two, since unrolled loops differ by parity.
_KERNEL_SIZES = (256, 272)
# Poison comes last, so that a counterexample has plain numbers if it can.
_SHARE_WITHOUT_POISON = 7 / 8


class Pointer(NamedTuple):
    """The value of a pointer argument."""

    owner: int | None
    """The position of the argument whose memory it points to. None for a null pointer."""
    is_spread: bool = False
    """Whether each lane has a part of its own."""


class Contents(NamedTuple):
    """What memory holds at first. Each argument's memory starts at another point of the pattern."""

    description: str
    pattern: bytes


@dataclass(frozen=True, eq=False)
class Trial:
    seed: int
    wave_size: int
    shape: Triple
    group: Triple
    exec_mask: int | None
    """None for a kernel."""
    arguments: tuple[LaneValue | Pointer, ...]
    contents: Contents


class Trials:
    """Inputs that the first version's header allows."""

    def __init__(self, before: Facts, after: Function, meanings: Meanings) -> None:
        self.numbers = Numbers(before.function, after)
        self._facts = before
        self._meanings = meanings
        self._entry = launch_of(before)
        self._is_kernel = self._entry.convention is Convention.KERNEL
        self._usual = guess_launch(before)
        entry, size = self._entry, self._usual.wave_size
        count = min(size, prod(entry.required_size) if entry.required_size else entry.flat_limit or size)
        self.all_lanes = None if self._is_kernel else (1 << count) - 1
        self._promises = [promise_of(each) for each in before.function.arguments]
        self._descriptors, self._offsets = _buffer_operands(before.function)
        self._loaded = _types_in_memory(before.function)

    def all(self, count: int) -> Iterator[Trial]:
        for seed in range(count):
            yield self._trial(seed, has_poison=seed >= max(2, _SHARE_WITHOUT_POISON * count))

    def allow(self, trial: Trial) -> bool:
        """Whether a trial that was made from one of these still keeps the header's promises."""
        pairs = zip(self._promises, trial.arguments, strict=True)
        return not any(promise.is_broken_by(data_of(value)).any() for promise, value in pairs if promise)

    def _trial(self, seed: int, has_poison: bool) -> Trial:
        rng = np.random.default_rng((seed, self._usual.wave_size))
        is_usual = seed < len(_KERNEL_SIZES)
        # Half of the trials give all inputs one flavour, since one NaN would hide what the others do.
        flavours = [Flavour.PLAIN] if is_usual else list(Flavour)
        if seed % 2:
            flavours = [flavours[seed // 2 % len(flavours)]]
        arguments = [
            self._argument(rng, each, flavours, seed, has_poison) for each in self._facts.function.arguments
        ]
        return Trial(
            seed,
            self._usual.wave_size,
            self._usual.shape if is_usual else self._shape(rng),
            (0, 0, 0) if is_usual or rng.random() < 0.5 else (int(rng.integers(4)), int(rng.integers(2)), 0),
            None if self._is_kernel else self._mask(rng, is_full=seed % 3 == 0),
            tuple(arguments),
            self._contents(rng, flavours, is_guessed=self._is_kernel and seed == 0),
        )

    def _shape(self, rng: np.random.Generator) -> Triple:
        usual, sizes = self._usual, self._facts.function.attributes.strings.get("amdgpu-flat-work-group-size")
        if not usual.is_shape_guessed or (sizes and not sizes.startswith("1,")):
            return usual.shape
        wave = usual.wave_size
        shapes = [(wave, 1, 1), (int(rng.integers(2, 2 * wave)), 1, 1), (1, 1, 1), (5, 3, 2), usual.shape]
        allowed = [each for each in shapes if prod(each) <= (self._entry.flat_limit or MAX_WORK_GROUP_SIZE)]
        return allowed[rng.integers(len(allowed))]

    def _mask(self, rng: np.random.Generator, is_full: bool) -> int:
        full = self.all_lanes or 0
        if is_full:
            return full
        first, second = (int.from_bytes(rng.bytes(8), "little") for _ in range(2))
        lane = 1 << int(rng.integers(full.bit_length()))
        masks = (first, first & second, first | second, lane, ~lane, lane - 1, -lane, ~1)
        return masks[rng.integers(len(masks))] & full or full

    def _argument(
        self, rng: np.random.Generator, argument: Argument, flavours: list[Flavour], seed: int, poisons: bool
    ) -> LaneValue | Pointer:
        type, may_vary = argument.type, not (self._is_kernel or "inreg" in argument.attributes)
        # Many operations want some operands uniform and others not, so all mixtures must come up.
        varies = may_vary and (seed == 0 or (seed != 1 and rng.random() < 0.6))
        lanes = self._usual.wave_size if varies else 1
        is_pointer = isinstance(type, PointerType)
        if argument in self._descriptors or getattr(type, "address_space", None) in _DESCRIPTOR_SPACES:
            return self._descriptor(argument)
        if is_pointer:
            return self._pointer(rng, argument, varies, is_usual=seed < len(_KERNEL_SIZES))
        if argument in self._offsets and isinstance(type, IntType):
            # What an offset does when it wraps around is not documented.
            value = (rng.integers(8, size=lanes) * _RECORD_BYTES).astype(self._meanings.dtype(type))
        elif self._is_kernel and seed < len(_KERNEL_SIZES) and type in (types.I32, types.I64):
            value = np.array([_KERNEL_SIZES[seed]], self._meanings.dtype(type))
        else:
            value = self._value(rng, type, flavours, lanes)
        value = self._keeping_promise(rng, argument, value)
        if poisons and value is not None and "noundef" not in argument.attributes and rng.random() < 0.4:
            return add_marks(value, np.where((rng.random(lanes) < 0.25) | (lanes == 1), POISON, 0))
        return value

    def _value(self, rng: np.random.Generator, type: Type, flavours: list[Flavour], lanes: int) -> LaneValue:
        if type in (types.TOKEN, types.METADATA):
            return None
        if (members := members_of(type, self._meanings.setting)) is not None:
            return tuple(self._value(rng, member, flavours, lanes) for member in members)
        form = self._meanings.form(type)
        return self._mixture(rng, form, flavours, (lanes, *form.shape))

    def _mixture(
        self, rng: np.random.Generator, form: Form, flavours: list[Flavour], shape: tuple[int, ...]
    ) -> Array:
        if len(flavours) == 1 or prod(shape) == 1:
            return self.numbers.draw(rng, form, flavours[rng.integers(len(flavours))], shape)
        drawn = np.stack([self.numbers.draw(rng, form, each, shape) for each in flavours])
        return np.take_along_axis(drawn, rng.integers(len(flavours), size=(1, *shape)), axis=0)[0]

    def _keeping_promise(self, rng: np.random.Generator, argument: Argument, value: LaneValue) -> LaneValue:
        promise = self._promises[argument.index]
        if promise is None:
            return value
        form = self._meanings.form(argument.type)
        ends = [end for each in promise.ranges for start, stop in each for end in (start, stop - 1)]
        spares = np.concatenate(
            [
                np.array([end % (1 << form.bits) for end in ends], form.dtype),
                *(self.numbers.pool(form, each) for each in (Flavour.PLAIN, Flavour.SPECIAL)),
            ]
        )
        spares = spares[~promise.is_broken_by(spares)]
        if not len(spares):
            return value
        return np.where(promise.is_broken_by(value), rng.choice(spares, size=value.shape), value)

    def _pointer(self, rng: np.random.Generator, argument: Argument, varies: bool, is_usual: bool) -> Pointer:
        attributes, luck = argument.attributes, 1 if is_usual else rng.random()
        is_spread = varies and getattr(argument.type, "address_space", None) != AddressSpace.PRIVATE
        if luck < 0.04 and {"nonnull", "dereferenceable", "byval", "byref"}.isdisjoint(attributes.words):
            return Pointer(None)
        if luck < 0.2 and _may_alias(argument):
            earlier = self._facts.function.arguments[: argument.index]
            if twins := [each.index for each in earlier if each.type is argument.type and _may_alias(each)]:
                return Pointer(twins[rng.integers(len(twins))], is_spread)
        return Pointer(argument.index, is_spread)

    def _descriptor(self, argument: Argument) -> LaneValue:
        gpu, form = self._facts.target.processor, self._meanings.form(argument.type)
        base = _FIRST_DESCRIBED_ADDRESS + (argument.index << addresses.GLOBAL.slot_bits) + 4 * argument.index
        number = plain_descriptor(base, None, gpu) | make_descriptor((0, _RECORD_BYTES, 0, 0), gpu)
        if getattr(argument.type, "address_space", None) == AddressSpace.BUFFER_FAT_POINTER:
            number <<= addresses.FAT_POINTER_OFFSET_BITS
        whole = integer_form(form.total_bits)
        return reinterpreter(whole, form)(np.array([number], whole.dtype))

    def _contents(self, rng: np.random.Generator, flavours: list[Flavour], is_guessed: bool) -> Contents:
        if is_guessed or not self._loaded:
            return Contents("i32: small numbers", guess_buffer(0).pattern)
        type = self._loaded[rng.integers(len(self._loaded))]
        numbers = self._mixture(rng, self._meanings.form(type), flavours, (_NUMBERS_IN_MEMORY,))
        kinds = flavours[0].value if len(flavours) == 1 else "numbers of all kinds"
        return Contents(f"{type}: {kinds}", numbers.tobytes())


def _may_alias(argument: Argument) -> bool:
    return {"noalias", "byval", "byref", "sret"}.isdisjoint(argument.attributes.words)


def _buffer_operands(function: Function) -> tuple[set[Local], set[Local]]:
    """The arguments that are buffer descriptors, and the values that buffer offsets are computed from."""
    descriptors: list[Local] = []
    offsets: list[Local] = []
    for call in function.calls:
        if "buffer" in (name := intrinsic_of(call) or ""):
            for parameter in parameters_of(name, call.argument_count):
                if source := call.local_operand(parameter.index):
                    if parameter.name == "rsrc":
                        descriptors.append(source)
                    elif parameter.name in _BUFFER_OFFSETS:
                        offsets.append(source)
    whole = {each for each in _sources_of(descriptors) if each.type is types.vector(4, types.I32)}
    return whole, _sources_of(offsets)


def _sources_of(values: list[Local]) -> set[Local]:
    seen, pending = set(values), values
    while pending:
        value = pending.pop()
        for source in value.inputs if isinstance(value, Instruction) else ():
            if source and source not in seen:
                seen.add(source)
                pending.append(source)
    return seen


def _types_in_memory(function: Function) -> list[Type]:
    """What is loaded, and the floats that the code computes with, which often arrive as integers."""
    readers = [each for each in function.instructions if _may_read(each)]
    floats = (each for each in function.instructions if isinstance(each.type.scalar, FloatType))
    found = dict.fromkeys(each.type.scalar for each in (*readers, *floats)) if readers else ()
    usual = (types.I8, types.I16, types.I32, types.I64, types.HALF, types.BFLOAT, types.FLOAT, types.DOUBLE)
    return [each for each in found if each in usual]


def _may_read(instruction: Instruction) -> bool:
    if instruction.opcode != "call":
        return instruction.opcode in ("load", "atomicrmw", "cmpxchg")
    name = called_intrinsic(instruction)
    # LLVM takes a scalar buffer for constant, and so its load for pure.
    return not traits_of(name).is_pure or name == "s.buffer.load"
