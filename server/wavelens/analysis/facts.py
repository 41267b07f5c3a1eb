"""The one way to ask for an analysis of a function, and the one way to ask "what if"."""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, Protocol, TypeVar, TypeVarTuple

from wavelens.amdgpu.target import Target
from wavelens.ir.function import Function

_Answer = TypeVar("_Answer")
_Question = TypeVarTuple("_Question")


class ModuleView(Protocol):
    """The other functions of a module, as a question about them sees them. Names have no `@`."""

    def facts_of(self, name: str) -> "Facts | None":
        """None unless the module defines the function."""

    def users_of(self, name: str) -> "tuple[Facts, ...] | None":
        """The functions that name it. None if anything else does, such as a table of pointers."""

    def ask(self, question: Callable[["ModuleView", *_Question], _Answer], *about: *_Question) -> _Answer:
        """`question(view, *about)`, remembered until something that it read changes."""


class Asker(Protocol):
    def ask(self, question: Callable[[ModuleView, *_Question], _Answer], *about: *_Question) -> _Answer: ...


class _Alone:
    """Stands in for the module of a function that is analysed by itself."""

    def facts_of(self, name: str) -> None:
        return None

    def users_of(self, name: str) -> None:
        return None

    def ask(self, question: Callable[[ModuleView, *_Question], _Answer], *about: *_Question) -> _Answer:
        return question(self, *about)


class Gap(NamedTuple):
    """A part of a function that was left unanalysed, so that silence about it proves nothing."""

    what: str
    why: str

    def __str__(self) -> str:
        return f"{self.what}: {self.why}"


class Facts:
    """One function on one target. An analysis is any class or function that takes a `Facts`.

    Whatever an analysis reads outside its function goes through `function.scope` or through `ask`. Both
    record it, so that the engine knows which edits outdate the result.
    """

    def __init__(
        self,
        function: Function,
        target: Target,
        llvm_version: int | None = None,
        module: Asker | None = None,
    ) -> None:
        self.function = function
        self.target = target
        self.llvm_version = llvm_version
        self.gaps: dict[Gap, None] = {}
        """What the analyses that have run so far left out, in the order in which they met it."""
        self._module = module or _Alone()
        self._answers: dict[Hashable, Any] = {}
        self._supposed: dict[Hashable, Any] = {}
        self._structure: dict[Hashable, Any] = {}

    def get(self, analysis: Callable[["Facts"], _Answer]) -> _Answer:
        """Runs the analysis on first use, as in `facts.get(Dominators)`."""
        answer: _Answer
        try:
            answer = self._answers[analysis]
        except KeyError:
            kept = self._structure if analysis in _STRUCTURAL else self._answers
            if analysis not in kept:
                kept[analysis] = analysis(self)
            answer = self._answers[analysis] = kept[analysis]
        return answer

    def ask(self, question: Callable[[ModuleView, *_Question], _Answer], *about: *_Question) -> _Answer:
        """Asks about other functions, as in `facts.ask(callees_of, "helper")`.

        The answer is a summary: plain data that can be compared, with no IR and no positions in it. After an
        edit elsewhere, this function is analysed again only if the answer has changed.
        """
        return self._module.ask(question, *about)

    def note_gap(self, gap: Gap) -> None:
        self.gaps[gap] = None

    def supposing(self, analysis: Callable[["Facts"], _Answer], answer: _Answer) -> "Facts":
        """The facts as they would be if the analysis gave that answer. Suppositions add up."""
        other = self.for_target(self.target)
        other._supposed = {**self._supposed, analysis: answer}
        other._answers = other._supposed.copy()
        return other

    def dismantle(self) -> None:
        """Frees the function and all that is known of it. See `Function.dismantle`."""
        self._answers.clear()
        self._structure.clear()
        self.function.dismantle()

    def for_target(self, target: Target) -> "Facts":
        other = Facts(self.function, target, self.llvm_version, self._module)
        other._structure, other.gaps = self._structure, self.gaps
        return other


_STRUCTURAL: set[Hashable] = set()
_Analysis = TypeVar("_Analysis", bound=Callable[[Facts], Any])


def structural(analysis: _Analysis) -> _Analysis:
    """Marks an analysis that reads only the function's text, so that every what-if can share its result."""
    _STRUCTURAL.add(analysis)
    return analysis
