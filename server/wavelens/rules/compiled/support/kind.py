"""The kind of rule that reads a compiler's results. It yields messages on spans of the whole file."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from wavelens.amdgpu.machine_code import MachineFunction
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


class CompiledFacts(NamedTuple):
    origin: str
    is_stale: bool
    rejections: tuple[Rejection, ...]
    spills: tuple[Spills, ...]


CompiledBody = Callable[[CompiledFacts], Iterable[FileNote]]


class CompiledRule(Rule):
    def __init__(self, body: CompiledBody, severity: Severity) -> None:
        super().__init__(body, severity, is_default=True)
        self.run = body


def compiled_check(severity: Severity) -> Callable[[CompiledBody], CompiledRule]:
    return lambda body: CompiledRule(body, severity)
