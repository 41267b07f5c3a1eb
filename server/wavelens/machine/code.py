"""Prepares one function for running, a part at a time as lanes reach it."""

from typing import Any

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Constant
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction, Local
from wavelens.ir.values import MetadataValue, Value
from wavelens.machine import parts
from wavelens.machine.block_order import BlockOrder
from wavelens.machine.endings import Ending, Stop, not_modelled
from wavelens.machine.operations.choice import operation_for
from wavelens.machine.operations.context import Context
from wavelens.machine.operations.synchronisation import waits_at_barrier
from wavelens.machine.parts import Edge, Exit, Fetch, Part, Registers, Step, fetching
from wavelens.machine.symbols import Symbols
from wavelens.machine.work_group import WorkGroup
from wavelens.semantics.arrays.group import Operation
from wavelens.semantics.arrays.meanings import Meanings
from wavelens.semantics.arrays.values import LaneValue, data_of, merge
from wavelens.semantics.errors import NotModelled
from wavelens.syntax.names import canonical

# A key is a block's place in the running order, then an instruction's place in the block, then one bit that
# is set for a resumption.
_PLACE_SHIFT = 32
_MOST_STEPS_IN_A_PART = 400
ELEMENT_MOVES = ("extractelement", "insertelement", "shufflevector")
_ENDS_LANES = ("kill", "endpgm")


class Code:
    def __init__(self, facts: Facts, symbols: Symbols, meanings: Meanings) -> None:
        self.function = function = facts.function
        if not (function.is_well_formed and function.blocks):
            raise Stop(Ending.NOT_MODELLED, f"`@{function.name}` has a syntax error")
        self.registers: Registers = [None] * len(function.locals)
        """What a new frame starts with. It grows as parts with new constants are prepared."""
        self.parts: dict[int, Part] = {}
        self._symbols = symbols
        self._cycles = facts.get(Cycles)
        self._order = facts.get(BlockOrder)
        self._context = Context(facts, meanings, function.scope.data_layout, self._cycles)
        self._constants: dict[object, int] = {}
        self._incoming: dict[Block, tuple[list[Instruction], dict[Block | None, list[Value]]]] = {}
        self.entry = self._key_of(function.blocks[0])

    def part(self, key: int) -> Part:
        if key not in self.parts:
            if key & 1:
                whole = self.part(key - 1)
                self.parts[key] = Part(key, None, [], whole.last, whole.exit, is_resumption=True)
            else:
                self.parts[key] = self._prepare(key)
        return self.parts[key]

    def instruction_at(self, key: int) -> Instruction:
        """The one that lanes which wait at that key will run next."""
        if key & 1:
            return self.part(key).last
        block, start = self._position(key)
        return block.instructions[min(start, len(block.instructions) - 1)]

    def _position(self, key: int) -> tuple[Block, int]:
        place, within = divmod(key, 1 << _PLACE_SHIFT)
        return self.function.blocks[self._order.blocks[place]], within >> 1

    def _key_of(self, block: Block, position: int = 0) -> int:
        return self._order.places[block.index] << _PLACE_SHIFT | position << 1

    def _prepare(self, key: int) -> Part:
        block, start = self._position(key)
        first_block, phis = (None, []) if start else (block, self._phis_of(block)[0])
        cycle = self._cycles.innermost(block)
        steps: list[Step] = []
        for position in range(start + len(phis), len(block.instructions)):
            instruction = block.instructions[position]
            exit: Exit | None = None
            try:
                if instruction.is_terminator:
                    exit = self._terminator(instruction)
                elif type(instruction) is Call:
                    exit = self._call_exit(instruction, self._key_of(block, position + 1))
                if exit is None or type(exit) is parts.BarrierWait:
                    outlives = cycle is not None and any(use.block not in cycle for use in instruction.users)
                    steps.append(self._step(instruction, outlives))
            except (Stop, NotModelled) as error:
                # Only lanes that get here stop the run, so the steps before it still count.
                stop = error if isinstance(error, Stop) else not_modelled(str(error))
                steps.append((instruction, _raising(stop), instruction.index, fetching([])))
                exit = parts.Leave(None, key)
            # Cutting between the steps that build a vector would keep them from being fused.
            if (
                exit is None
                and len(steps) >= _MOST_STEPS_IN_A_PART
                and instruction.opcode not in ELEMENT_MOVES
            ):
                exit = parts.GoOn(self._key_of(block, position + 1))
            if exit is not None:
                return Part(key, first_block, steps, instruction, exit, phis)
        raise Stop(Ending.NOT_MODELLED, f"the block `%{block.name}` has no terminator")

    def _step(self, instruction: Instruction, outlives_its_loop: bool) -> Step:
        operation, reads_operands = operation_for(instruction, self._context)
        registers = self._operand_registers(instruction) if reads_operands else []
        if outlives_its_loop:
            operation = KeepingOldLanes(operation)
            registers.insert(0, instruction.index)
        return instruction, operation, instruction.index, fetching(registers)

    def _operand_registers(self, instruction: Instruction) -> list[int]:
        operands = instruction.arguments if isinstance(instruction, Call) else instruction.operands
        return [self._register(operand.value) for operand in operands]

    def _register(self, value: Value) -> int:
        if isinstance(value, Local):
            return value.index
        key = value.type, value.text
        register = self._constants.get(key)
        if register is None:
            if not isinstance(value, Constant | MetadataValue):
                raise Stop(Ending.NOT_MODELLED, f"`{value.text[:40]}` is not a value of type `{value.type}`")
            self.registers.append(self._symbols.constant(value) if isinstance(value, Constant) else None)
            register = self._constants[key] = len(self.registers) - 1
        return register

    def _terminator(self, instruction: Instruction) -> Exit:
        opcode = instruction.opcode
        if opcode == "unreachable":
            raise Stop(Ending.TRAPPED, "a lane reached `unreachable`")
        if opcode not in ("br", "switch", "ret"):
            raise not_modelled(f"`{opcode}`")
        operands = self._operand_registers(instruction)
        if opcode == "ret":
            return parts.Return(operands[0] if operands else None)
        edges = [self._edge(instruction.block, target) for target in instruction.targets]
        if opcode == "switch":
            cases = [data_of(self.registers[register]) for register in operands[1:]]
            return parts.Switch(operands[0], list(zip(cases, edges[1:], strict=True)), edges[0])
        return parts.Branch(operands[0], *edges) if operands else parts.Jump(*edges)

    def _edge(self, source: Block, target: Block | None) -> Edge:
        if target is None:
            raise Stop(Ending.NOT_MODELLED, "it branches to a block that is not defined")
        phis, incoming = self._phis_of(target)
        values = incoming.get(source, [])
        if len(values) != len(phis):
            raise Stop(Ending.NOT_MODELLED, f"a phi of `%{target.name}` has no value for `%{source.name}`")
        cycle, repeats = self._cycles.innermost(target), None
        if cycle and cycle.header is target and source in cycle:
            places = self._order.places_of(cycle)
            repeats = range(places.start << _PLACE_SHIFT, places.stop << _PLACE_SHIFT)
        fetch: Fetch = fetching([self._register(value) for value in values])
        return Edge(self._key_of(target), [phi.index for phi in phis], fetch, cycle is not None, repeats)

    def _phis_of(self, block: Block) -> tuple[list[Instruction], dict[Block | None, list[Value]]]:
        """A block's phis, and their values for each predecessor."""
        if block not in self._incoming:
            phis = []
            incoming: dict[Block | None, list[Value]] = {}
            for phi in block.instructions:
                if phi.opcode != "phi":
                    break
                phis.append(phi)
                for source, operand in dict(zip(phi.targets, phi.operands, strict=True)).items():
                    incoming.setdefault(source, []).append(operand.value)
            self._incoming[block] = phis, incoming
        return self._incoming[block]

    def _call_exit(self, call: Call, then: int) -> Exit | None:
        """None for a call that is one step, as an intrinsic is."""
        name = call.callee_name
        if waits_at_barrier(call):
            return parts.BarrierWait(then)
        if name is None:
            if call.inline_asm:
                return None
            # The callee is read as a flat pointer, but the call may name another address space.
            local = self.function.values.get(canonical(call.callee.text.removeprefix("%")))
            return self._enter(call, self._register(local or call.callee), then)
        if name.startswith("llvm."):
            if called_intrinsic(call) in _ENDS_LANES:
                return parts.Leave(next(iter(self._operand_registers(call)), None), then)
            return None
        prototype = call.prototype
        return self._enter(call, name, then) if prototype and not prototype.is_declaration else None

    def _enter(self, call: Call, callee: str | int, then: int) -> Exit:
        is_by_value = ["byval" in argument.attributes for argument in call.arguments]
        return parts.Enter(call, callee, fetching(self._operand_registers(call)), is_by_value, then)


class KeepingOldLanes:
    """For a value that is used after its loop: lanes that have left need that of their own last pass."""

    def __init__(self, inner: Operation) -> None:
        self.inner = inner

    def __call__(self, group: WorkGroup, old: LaneValue, *operands: LaneValue) -> LaneValue:
        new = self.inner(group, *operands)
        return merge(group.lanes.mask, new, old) if group.has_company and old is not None else new


def _raising(stop: Stop) -> Operation:
    def stopping(_: WorkGroup) -> Any:
        raise Stop(stop.ending, stop.reason)

    return stopping
