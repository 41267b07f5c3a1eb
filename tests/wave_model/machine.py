"""Runs a function for a wave, one block at a time, and records what differed between lanes."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tests.wave_model.arguments import lane_arguments
from tests.wave_model.arithmetic import lane_function, look_up
from tests.wave_model.cross_lane import INTRINSICS, Call, Wave
from tests.wave_model.errors import StepLimit, UndefinedBehavior, Unsupported
from tests.wave_model.memory import Memory, noise
from tests.wave_model.reader import DEFINE, read_function
from tests.wave_model.schedule import schedule
from tests.wave_model.values import assemble, elements, wrap

_MAX_BLOCKS_IN_CALLEE = 2000
WITHOUT_EFFECT = (
    "llvm.experimental.convergence.",
    "llvm.experimental.noalias.",
    "llvm.lifetime.",
    "llvm.amdgcn.s.barrier",
    "llvm.amdgcn.wave.barrier",
    "llvm.amdgcn.sched.",
)


@dataclass
class Trace:
    """What differed between lanes that were active together. Poison differs from nothing.

    Names carry their `%`. A use is (user, operand); a user without a result is given by its line number.
    """

    divergent_values: set = field(default_factory=set)
    divergent_uses: set = field(default_factory=set)
    divergent_branches: set = field(default_factory=set)  # blocks whose lanes took different targets
    seen: dict = field(default_factory=lambda: defaultdict(set))  # all that each executed value ever held
    blocks: list = field(default_factory=list)  # (label, execution mask), in the order run


class ExternalCall(NamedTuple):
    lane: int
    callee: str
    arguments: tuple


@dataclass
class Result:
    arguments: dict  # name to a value for every lane
    returned: dict  # lane to value, () for void; a killed or inactive lane is absent
    stores: list
    calls: list
    trace: Trace


def run(
    text,
    function=None,
    arguments=(),
    wave_size=32,
    mask=-1,
    *,
    seed=0,
    shape=None,
    wave_index=0,
    group_id=(0, 0, 0),
    permute_within_halves=False,
    max_blocks=20_000,
    observe=None,
):
    """Runs `function`, or the only one in `text`, for the lanes set in `mask`.

    arguments: by position, or a dict by `%name`. A list or range gives each lane its own value, and a Python
        float is rounded to the type. Those left out are drawn from `seed`, as is unwritten memory.
    shape: of the work-group; by default its `!reqd_work_group_size`, or else 1024x1x1. Lanes past the end of
        the group are off. `wave_index` counts the group's waves, and wraps.
    permute_within_halves: ds.permute and ds.bpermute stay within 32 lanes, as in wave64 on gfx10 and gfx11.
    observe: is called with a function's name, a value's name and what each active lane got, whenever a value
        is computed. With it, calls to the functions that `text` defines are entered.
    """
    code = read_function(text, function)
    shape = shape or code.required_shape or (1024, 1, 1)
    wave_index %= math.ceil(math.prod(shape) / wave_size)
    present = min(wave_size, math.prod(shape) - wave_index * wave_size)
    wave = Wave(wave_size, shape, wave_index, group_id, permute_within_halves)
    machine = _Machine(code, wave, lane_arguments(code, arguments, wave_size, seed), seed)
    machine.text, machine.observe = text, observe
    machine.run([lane for lane in range(present) if mask >> lane & 1], max_blocks)
    return machine.result


def _differ(distinct):
    if len(distinct) < 2:
        return False
    return any(len(set(column) - {None}) > 1 for column in zip(*map(elements, distinct), strict=True))


class _Machine:
    def __init__(self, function, wave, arguments, seed):
        self.function, self.wave, self.seed = function, wave, seed
        self.memory = Memory(seed)
        self.trace = Trace()
        self.result = Result(arguments, {}, self.memory.stores, [], self.trace)
        self.registers = defaultdict(dict)  # each lane keeps what it last computed
        self.inactive = {}  # what set.inactive left in the lanes that were off
        self.came_from = {}
        self.lanes = []
        self.text, self.observe = "", None
        for n, name in enumerate(function.blank_globals, 1):
            self.registers[name] = dict.fromkeys(range(wave.size), n << 20)

    def run(self, lanes, max_blocks):
        self.lanes = lanes
        for name, values in self.result.arguments.items():
            self.write(name, [values[lane] for lane in lanes])
        successors = {label: block[-1].labels for label, block in self.function.blocks.items()}
        position = {label: n for n, label in enumerate(schedule(successors))}
        waiting = {next(iter(successors)): lanes} if lanes else {}
        while waiting:
            if len(self.trace.blocks) == max_blocks:
                raise StepLimit(f"still running after {max_blocks} blocks")
            label = min(waiting, key=position.get)
            self.lanes = sorted(waiting.pop(label))
            self.trace.blocks.append((label, sum(1 << lane for lane in self.lanes)))
            targets = self.run_block(self.function.blocks[label])
            if len(set(targets.values())) > 1:
                self.trace.divergent_branches.add(label)
            for lane, target in targets.items():
                waiting.setdefault(target, []).append(lane)
                self.came_from[lane] = label

    def run_block(self, block):
        """Returns the block that each lane goes to next."""
        phis = [(phi.name, self.phi(phi)) for phi in block if phi.opcode == "phi"]
        for name, values in phis:
            self.write(name, values)
        try:
            for instruction in block[len(phis) : -1]:
                values = self.execute(instruction)
                if not self.lanes:
                    return {}
                if instruction.name:
                    self.write(instruction.name, values)
            instruction = block[-1]
            return self.terminate(instruction)
        except (UndefinedBehavior, Unsupported) as error:
            raise type(error)(f"line {instruction.line}: {error}") from None

    def read(self, user, operand, lanes):
        if operand.name is None:
            return [operand.constant] * len(lanes)
        try:
            values = list(map(self.registers[operand.name].__getitem__, lanes))
        except KeyError:
            raise Unsupported(f"{operand.name} is undefined here, or is a global with contents") from None
        if _differ(set(values)):
            self.trace.divergent_uses.add((user.name or user.line, operand.name))
        return values

    def operands(self, instruction):
        return [self.read(instruction, operand, self.lanes) for operand in instruction.operands]

    def write(self, name, values):
        self.registers[name].update(zip(self.lanes, values, strict=True))
        if self.observe:
            self.observe(self.function.name, name, dict(zip(self.lanes, values, strict=True)))
        distinct = set(values)
        self.trace.seen[name] |= distinct
        if _differ(distinct):
            self.trace.divergent_values.add(name)

    def phi(self, phi):
        values = {}
        for label, operand in zip(phi.labels, phi.operands, strict=True):
            lanes = [lane for lane in self.lanes if self.came_from[lane] == label]
            values.update(zip(lanes, self.read(phi, operand, lanes), strict=True))
        return [values[lane] for lane in self.lanes]

    def terminate(self, instruction):
        labels, operands = instruction.labels, self.operands(instruction)
        if instruction.opcode == "unreachable":
            raise UndefinedBehavior("reached unreachable")
        if instruction.opcode == "ret":
            for n, lane in enumerate(self.lanes):
                self.result.returned[lane] = operands[0][n] if operands else ()
            return {}
        if not operands:
            return dict.fromkeys(self.lanes, labels[0])
        if None in operands[0]:
            raise UndefinedBehavior("branch on poison")
        # A conditional br is a switch whose default is the true side.
        cases = (
            [case.constant for case in instruction.operands[1:]] if instruction.opcode == "switch" else [0]
        )
        targets = dict(zip(cases, labels[1:], strict=True))
        return {lane: targets.get(key, labels[0]) for lane, key in zip(self.lanes, operands[0], strict=True)}

    def execute(self, instruction):
        operands, memory = self.operands(instruction), self.memory
        match instruction.opcode:
            case "alloca":
                return [memory.allocate(instruction.pointee)] * len(self.lanes)
            case "load":
                space = instruction.operands[0].type.space
                accesses = zip(self.lanes, *operands, strict=True)
                return [memory.load(lane, space, address, instruction.type) for lane, address in accesses]
            case "store":
                data, pointer = instruction.operands
                for lane, value, address in zip(self.lanes, *operands, strict=True):
                    memory.store(lane, pointer.type.space, address, data.type, value)
                return None
            case "call":
                for operand, values in zip(instruction.operands, operands, strict=True):
                    if operand.noundef:
                        _require_defined(values)
                return _constrain(instruction, self.call(instruction, operands))
        return _in_each_lane(instruction, operands)

    def call(self, instruction, operands):
        callee = instruction.callee
        if intrinsic := look_up(INTRINSICS, callee, "llvm.amdgcn."):
            return self.cross_lane(instruction, intrinsic, operands)
        if self.observe and f"@{callee}" in DEFINE.findall(self.text):
            return self.enter(read_function(self.text, callee), operands)
        if not callee.startswith("llvm."):
            return [self.external(instruction, *row) for row in zip(self.lanes, *operands, strict=True)]
        if callee == "llvm.amdgcn.kill":
            _require_defined(operands[0])
            self.lanes = [lane for lane, live in zip(self.lanes, operands[0], strict=True) if live]
        elif callee == "llvm.assume":
            if not all(operands[0]):
                raise UndefinedBehavior("an assumption does not hold")
        elif not callee.startswith(WITHOUT_EFFECT):
            return _in_each_lane(instruction, operands)
        return [0] * len(self.lanes)

    def enter(self, callee, operands):
        by_lane = [dict(zip(self.lanes, values, strict=True)) for values in operands]
        arguments = dict(zip((each.name for each in callee.parameters), by_lane, strict=True))
        inner = _Machine(callee, self.wave, arguments, self.seed)
        inner.memory, inner.text, inner.observe = self.memory, self.text, self.observe
        inner.run(self.lanes, _MAX_BLOCKS_IN_CALLEE)
        return [inner.result.returned[lane] for lane in self.lanes]

    def cross_lane(self, instruction, intrinsic, operands):
        call = Call(
            self.wave, self.lanes, instruction.type, [operand.type for operand in instruction.operands]
        )
        by_lane = [
            self.inactive.get(operand.name, {}) | dict(zip(self.lanes, values, strict=True))
            for operand, values in zip(instruction.operands, operands, strict=True)
        ]
        results = intrinsic(call, *by_lane)
        values = [results.pop(lane) for lane in self.lanes]
        self.inactive[instruction.name] = results
        return values

    def external(self, instruction, lane, *arguments):
        """A call to any other function is not entered: it is recorded, and gives each lane its own noise."""
        self.result.calls.append(ExternalCall(lane, instruction.callee, arguments))
        if instruction.name is None:
            return None
        return assemble(noise(self.seed, instruction.callee, len(self.result.calls)), 8, instruction.type)


def _in_each_lane(instruction, operands):
    function = lane_function(instruction)
    rows = list(zip(*operands, strict=True))
    results = {row: function(*row) for row in set(rows)}
    return [results[row] for row in rows]


def _constrain(call, values):
    """Applies a call's `range` and `noundef` return attributes."""
    if "range" in call.flags and call.type.kind == "int":
        low, high = map(int, call.flags["range"][1:])
        size = wrap(high - low, call.type.bits)
        values = [v if v is not None and wrap(v - low, call.type.bits) < size else None for v in values]
    if "noundef" in call.flags:
        _require_defined(values)
    return values


def _require_defined(values):
    if any(None in elements(value) for value in values):
        raise UndefinedBehavior("poison where a defined value is required")
