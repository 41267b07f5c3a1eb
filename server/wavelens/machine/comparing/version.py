"""One of the two functions, ready to run any trial."""

from collections.abc import Generator, Iterable
from functools import partial

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.ir.constants import GlobalAddress
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.machine.comparing.behaviour import Behaviour
from wavelens.machine.comparing.effects import Reader, reader_for
from wavelens.machine.comparing.latitude import Variation
from wavelens.machine.comparing.promises import Promise, float_promise, promise_of
from wavelens.machine.comparing.stand_ins import StandIns
from wavelens.machine.comparing.trials import Pointer, Trial
from wavelens.machine.launch import Buffer, Given, Launch, PerLane
from wavelens.machine.program import Program
from wavelens.machine.running import run
from wavelens.semantics.arrays.values import LaneValue
from wavelens.syntax import types
from wavelens.syntax.names import spell_name

_GRID = (4, 2, 1)
_LDS_BYTES = 1 << 15
_LARGEST_ELEMENT = 8


class Version:
    def __init__(self, facts: Facts, is_after: bool) -> None:
        self.is_after = is_after
        self.is_kernel = launch_of(facts).convention is Convention.KERNEL
        self.assumed: set[tuple[str, bool]] = set()
        self.steps = 0
        """In all its runs."""
        self.program = Program(facts, partial(StandIns, current=self._current_run, assumed=self.assumed))
        self._promises: dict[Local, Promise | None] = {}
        self._readers: dict[Instruction, Reader | None] = {}
        self._current: Behaviour
        returned = next((each for each in facts.function.instructions if each.opcode == "ret"), None)
        self.result_type = returned.operand_types[0] if returned and returned.operands else types.VOID
        self._result_promise = float_promise(self.result_type, facts.function.prototype.return_attributes)

    def place_variables(self, names: Iterable[str]) -> None:
        """Addresses are given out on first use, and both versions must get the same."""
        for name in names:
            self.address_of(name)

    def address_of(self, name: str) -> LaneValue:
        variable = self.program.facts.function.scope.variable(name)
        if variable is None:
            return None
        address = GlobalAddress(types.pointer(variable.address_space), f"@{spell_name(name)}")
        return self.program.symbols.constant(address)

    def promise_of(self, value: Local) -> Promise | None:
        if value not in self._promises:
            self._promises[value] = promise_of(value)
        return self._promises[value]

    def reader_of(self, instruction: Instruction) -> Reader | None:
        if instruction not in self._readers:
            self._readers[instruction] = reader_for(instruction, self.program.facts.target.processor)
        return self._readers[instruction]

    def run(
        self, trial: Trial, max_steps: int, variation: Variation | None = None
    ) -> Generator[None, None, Behaviour]:
        facts = self.program.facts
        launch = Launch(
            tuple(_given(argument, trial) for argument in facts.function.arguments),
            trial.shape,
            trial.wave_size,
            _GRID,
            trial.group,
            facts.target.launch_lds_bytes,
            trial.exec_mask,
            elsewhere=Buffer(None, trial.contents.pattern),
            max_steps=max_steps,
        )
        behaviour = self._current = Behaviour(self, trial, variation)
        outcome = behaviour.outcome = yield from run(self.program, launch, [behaviour])
        self.steps += outcome.steps
        if self._result_promise and outcome.is_finished and outcome.returned is not None:
            behaviour.group.activate(behaviour.group.lane_sets.of(outcome.returned_lanes))
            outcome.returned = self._result_promise.enforced(behaviour.group, outcome.returned)
        return behaviour

    def _current_run(self) -> Behaviour:
        return self._current


def _given(argument: Argument, trial: Trial) -> Given:
    value = trial.arguments[argument.index]
    if not isinstance(value, Pointer):
        return PerLane(value)
    if value.owner is None:
        return None
    pattern = trial.contents.pattern
    start = argument.index * _LARGEST_ELEMENT % len(pattern)
    is_lds = getattr(argument.type, "address_space", None) == AddressSpace.LDS
    return Buffer(_LDS_BYTES if is_lds else None, pattern[start:] + pattern[:start])
