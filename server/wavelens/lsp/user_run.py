"""The run that the user last asked for in an open file, and the wave and pass of it that they look at."""

import asyncio
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wavelens.analysis.facts import Facts
from wavelens.engine.execution import Execution
from wavelens.engine.results import Result
from wavelens.ide.run.blocks import block_hints
from wavelens.lsp.held_findings import Shown
from wavelens.syntax.segment import Segment


@dataclass
class UserRun:
    """It holds IR, so an edit drops it."""

    facts: Facts
    task: asyncio.Task[Any]
    execution: Execution | None = None
    """None while it is under way."""
    wave: int | None = None
    """None stands for the first wave that ran the line in hand."""
    pass_number: int = 0
    identity: object = field(default_factory=object)
    """A key for kept answers, which must not keep the recording alive."""

    @property
    def segment(self) -> Segment:
        return self.facts.function.scope.segment

    @property
    def results(self) -> list[Result]:
        return self.execution.results if self.execution else []

    def laid_over(self, shown: list[Shown]) -> list[Shown]:
        """Its findings take the place of those that the same rules made on the same lines without it."""
        own = list(map(Shown.of, self.results))
        places = {(each.rule.name, each.span.line) for each in own}
        return [*(each for each in shown if (each.rule.name, each.span.line) not in places), *own]

    @cached_property
    def block_hints(self) -> list[tuple[int, str]]:
        assert self.execution
        return block_hints(self.execution)

    @property
    def costs(self) -> list[Facts]:
        """A guessed stride says nothing of real costs, so only a run on the user's arguments has any."""
        return self.execution.costs if self.execution and not self.execution.launch.guessed else []
