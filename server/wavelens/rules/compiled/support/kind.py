"""The kind of rule that reads a compiler's results. It yields messages on spans of the whole file."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.amdgpu.occupancy import Step
from wavelens.rules.rule import FileNote, Rule, Severity
from wavelens.text.span import Span


class Rejection(NamedTuple):
    """A reason that llc gave for failing, and the place that causes it."""

    span: Span
    reason: str
    advice: str = ""


class Spills(NamedTuple):
    """A function's spills, at the place that has the most spill traffic."""

    function: MachineFunction
    span: Span
    share: float
    """That place's part of the bytes spilled and reloaded. It is 0 if no spill has a line."""
    is_triton: bool


class NextStep(NamedTuple):
    """What keeps a kernel from its next occupancy, at its header."""

    function: MachineFunction
    span: Span
    step: Step
    is_triton: bool


class Divisions(NamedTuple):
    """The IEEE divisions that one source line makes in one innermost loop."""

    span: Span
    number: int
    divisors: int
    """How many different values they divide by."""
    loop_size: int


class CompiledFacts(NamedTuple):
    origin: str
    rejections: tuple[Rejection, ...]
    spills: tuple[Spills, ...]
    steps: tuple[NextStep, ...]
    divisions: tuple[Divisions, ...]


CompiledBody = Callable[[CompiledFacts], Iterable[FileNote]]


class CompiledRule(Rule):
    def __init__(self, body: CompiledBody, severity: Severity) -> None:
        super().__init__(body, severity, is_default=True)
        self.run = body


def compiled_check(severity: Severity) -> Callable[[CompiledBody], CompiledRule]:
    return lambda body: CompiledRule(body, severity)
