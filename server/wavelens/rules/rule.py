"""What a rule is, and the decorators that declare one. A rule's name is its function's, in kebab-case."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from typing import NamedTuple

from wavelens.amdgpu.target import Target
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call, Local, Operand
from wavelens.ir.scope import Scope
from wavelens.rewrite.plan import Fix
from wavelens.syntax.nodes import Kind
from wavelens.syntax.outline import Outline
from wavelens.text.span import SegmentSpan, Span


class Severity(IntEnum):
    INFO = 1
    """A possible rewrite."""
    WARNING = 2
    """A hazard."""
    ERROR = 3
    """Invalid IR."""

    def __str__(self) -> str:
        return self.name.lower()


class Note(NamedTuple):
    """A related place in the same segment."""

    span: SegmentSpan
    message: str

    def shifted(self, segment_start: int) -> "FileNote":
        return FileNote(self.span.shifted(segment_start), self.message)


class FileNote(NamedTuple):
    """A note at its place in the file."""

    span: Span
    message: str


class SymbolNote(NamedTuple):
    """A note on a definition such as `@tile`. That moves without notice, so it is looked up when shown."""

    key: str
    message: str


class Finding:
    """Messages are plain text, with code in backticks."""

    __slots__ = ("detail", "fix", "message", "notes", "span", "symbol_notes")

    def __init__(
        self,
        where: Local | Operand | SegmentSpan,
        message: str,
        fix: Fix | None = None,
        notes: Sequence[Note] = (),
        detail: object = None,
        symbol_notes: Sequence[SymbolNote] = (),
    ) -> None:
        self.span = where.span if isinstance(where, Local | Operand) else where
        self.message = message
        self.fix = fix
        self.notes = notes
        self.symbol_notes = symbol_notes
        self.detail = detail
        """Plain data for a view that draws the finding, such as the two accesses of a race."""


class SegmentFacts(NamedTuple):
    outline: Outline
    scope: Scope
    """`scope.segment.lines` has the text."""
    llvm_version: int | None
    target: Target = Target()
    """The module's own, without any function's attributes."""


CallBody = Callable[[Call, Facts], Finding | Iterable[Finding] | None]
FunctionBody = Callable[[Facts], Iterable[Finding | None]]
"""A long one yields None wherever it may be paused."""
SegmentBody = Callable[[SegmentFacts], Iterable[Finding]]


class Rule:
    for_any_target = False

    def __init__(self, body: Callable[..., object], severity: Severity, is_default: bool) -> None:
        self.name = body.__name__.rstrip("_").replace("_", "-")
        self.family = body.__module__.split(".")[-2]
        self.docstring = body.__doc__ or ""
        self.severity = severity
        self.is_default = is_default

    def __repr__(self) -> str:
        return self.name


class CallRule(Rule):
    def __init__(
        self,
        body: CallBody,
        severity: Severity,
        is_default: bool,
        patterns: Sequence[str],
        by_form: bool = False,
    ) -> None:
        super().__init__(body, severity, is_default)
        self.run = body
        self.patterns = patterns
        self.by_form = by_form


class FunctionRule(Rule):
    def __init__(
        self, body: FunctionBody, severity: Severity, for_any_target: bool, needs: Iterable[str]
    ) -> None:
        super().__init__(body, severity, is_default=True)
        self.needs = frozenset(needs)
        self.run = body
        self.for_any_target = for_any_target


class SegmentRule(Rule):
    def __init__(
        self, body: SegmentBody, severity: Severity, for_any_target: bool, needs: Iterable[Kind | str]
    ) -> None:
        super().__init__(body, severity, is_default=True)
        self.needs = frozenset(needs)
        self.run = body
        self.for_any_target = for_any_target


def combine(*patterns: str, default: bool = True) -> Callable[[CallBody], CallRule]:
    """A possible rewrite of a call. It only sees calls whose types fit the intrinsic's signature.

    A pattern, in which `*` matches anything, is over base names (`readlane`, `image.store.*`), or, with a
    leading `@`, over whole callee names (`@llvm.fabs.*`). `asm` matches inline assembly.
    """
    return lambda body: CallRule(body, Severity.INFO, default, patterns)


def call_check(
    *patterns: str, severity: Severity, default: bool = True, by_form: bool = False
) -> Callable[[CallBody], CallRule]:
    """A hazard or an error in a call, which may have any types. Patterns are as for `combine`.

    With `by_form`, a call that it passes vouches for the function's others with that callee and signature.
    """
    return lambda body: CallRule(body, severity, default, patterns, by_form)


def function_check(
    severity: Severity, for_any_target: bool = False, needs: Iterable[str] = ()
) -> Callable[[FunctionBody], FunctionRule]:
    """With `needs`, it may be skipped for a function that has none of those `ir.traits`."""
    return lambda body: FunctionRule(body, severity, for_any_target, needs)


def segment_check(
    severity: Severity, for_any_target: bool = False, needs: Iterable[Kind | str] = ()
) -> Callable[[SegmentBody], SegmentRule]:
    """A check of top-level statements and comments. It must reach the module through `scope` alone.

    With `needs`, it is skipped for a segment that has none of those `ir.traits`.
    """
    return lambda body: SegmentRule(body, severity, for_any_target, needs)
