"""Groups a segment's statements into functions and top-level entities."""

from collections import Counter
from collections.abc import Collection, Iterator
from copy import copy
from typing import NamedTuple

from wavelens.syntax.names import STRING
from wavelens.syntax.nodes import Kind
from wavelens.syntax.splitter import Placed, Resplit
from wavelens.syntax.statement import Statement
from wavelens.text.span import SegmentSpan

_IN_BODY = (Kind.INSTRUCTION, Kind.LABEL, Kind.DEBUG_RECORD)
# From this many statements on, the uses of names are counted, so that an edit need only adjust the counts.
_WORTH_COUNTING = 200


class FunctionSource:
    """A definition's statements. Lines count from the start of the segment."""

    __slots__ = ("body", "close", "header")

    def __init__(self, header: Placed) -> None:
        self.header = header
        self.body: list[Placed] = []
        self.close: Placed | None = None

    @property
    def name(self) -> str | None:
        """Without the `@`."""
        return self.header[1].name

    @property
    def is_closed(self) -> bool:
        return self.close is not None

    @property
    def header_text(self) -> str:
        return self.header[1].text.strip()

    @property
    def header_span(self) -> SegmentSpan:
        return _span(self.header)

    @property
    def span(self) -> SegmentSpan:
        last = self.close or (self.body[-1] if self.body else self.header)
        return _span(self.header).through(_span(last))


class ParseError(NamedTuple):
    span: SegmentSpan
    message: str
    function: FunctionSource | None = None
    is_stray: bool = False
    """The statement is sound, but belongs in a function."""
    is_like_ir: bool = True
    """False for text outside any function that may as well be a tool's message."""


class Outline:
    __slots__ = (
        "_definitions",
        "_module_names",
        "errors",
        "functions",
        "statements",
        "suspects",
        "top_level",
    )

    def __init__(self, statements: list[Placed]) -> None:
        self.statements = statements
        self.top_level: list[Placed] = []
        """Everything outside function bodies, headers included."""
        self.functions: list[FunctionSource] = []
        self.errors: list[ParseError] = []
        self.suspects: list[Placed] | None = None
        """The statements that `ir.slips` has to look at closely, once it has screened them."""
        self._definitions: dict[str, list[Placed]] | None = None
        self._module_names: Counter[tuple[str, str]] | None = None
        remaining = iter(statements)
        placed = next(remaining, None)
        after_stray = False
        while placed:
            statement = placed[1]
            kind = statement.shape.kind
            is_stray = kind in _IN_BODY or kind is Kind.CLOSE
            if is_stray and not after_stray:
                what = "this `}` closes nothing" if kind is Kind.CLOSE else "this belongs inside a function"
                message, is_like_ir = f"expected a definition: {what}", kind is Kind.INSTRUCTION
                self.errors.append(ParseError(_span(placed), message, is_stray=True, is_like_ir=is_like_ir))
            elif not is_stray:
                self.top_level.append(placed)
            # A broken statement may have been the header of the body that follows.
            after_stray = is_stray or kind is Kind.BROKEN
            if kind is Kind.DEFINE or statement.shape.opcode == "define":
                placed = self._read_function(placed, remaining)
            else:
                self._report_if_broken(placed, None)
                placed = next(remaining, None)

    @property
    def kinds(self) -> set[Kind]:
        """Of its top-level statements."""
        return {statement.shape.kind for _, statement in self.top_level}

    @property
    def has_strays(self) -> bool:
        return any(error.is_stray for error in self.errors)

    @property
    def definitions(self) -> dict[str, list[Placed]]:
        """Top-level statements by key."""
        if self._definitions is None:
            self._definitions = {}
            for placed in self.top_level:
                key = "uselistorder" if placed[1].shape.kind is Kind.USE_LIST_ORDER else placed[1].key
                if key:
                    self._definitions.setdefault(key, []).append(placed)
        return self._definitions

    @property
    def module_names(self) -> Collection[tuple[str, str]]:
        """The globals, types, groups and metadata nodes that it uses, by sigil and by name as written."""
        if len(self.statements) < _WORTH_COUNTING:
            return set(_names_in(self.statements))
        if self._module_names is None:
            self._module_names = Counter(_names_in(self.statements))
        return self._module_names

    def after(self, change: Resplit) -> "Outline":
        """The outline once some of the statements have been replaced. What the others gave is kept."""
        statements, first, removed, added = change
        is_whole_function = len(self.functions) == len(self.top_level) == 1 and self.functions[0].is_closed
        is_plain = all(_stays_in_body(each) for _, each in (*removed, *added))
        is_within = 0 < first < len(statements) - len(added)
        if is_whole_function and is_plain and is_within and all(each.function for each in self.errors):
            outline, function = copy(self), FunctionSource(statements[0])
            function.body, function.close = statements[1:-1], statements[-1]
            outline.statements, outline.functions, outline.suspects = statements, [function], None
            outline.errors = []
            for placed in [each for each in (statements if self.errors else added) if each[1].problem]:
                outline._report_if_broken(placed, function)
        else:
            outline = Outline(statements)
        if self._module_names is not None:
            outline._module_names = names = self._module_names.copy()
            names.update(_names_in(added))
            for name, count in Counter(_names_in(removed)).items():
                names[name] -= count
                if not names[name]:
                    del names[name]
        return outline

    def string_attributes(self, name: str) -> Iterator[tuple[str, SegmentSpan]]:
        """Each value given to an attribute such as `"target-cpu"`, in groups and on functions."""
        quoted = f'"{name}"'
        for line, statement in self.top_level:
            for node in statement.node.trailing if quoted in statement.text else ():
                strings = list(STRING.finditer(statement.text, *statement.offsets(node)))
                if not node.word and len(strings) == 2 and strings[0][0] == quoted:
                    start, end = strings[1].span()
                    yield strings[1][0][1:-1], statement.span_between(start + 1, end - 1, line)

    def _read_function(self, header: Placed, remaining: Iterator[Placed]) -> Placed | None:
        """Returns the statement after the function."""
        function = FunctionSource(header)
        self.functions.append(function)
        errors_before = len(self.errors)
        self._report_if_broken(header, function)
        body = function.body
        instruction = Kind.INSTRUCTION
        following = None
        for placed in remaining:
            kind = placed[1].shape.kind
            if kind is instruction or _stays_in_body(placed[1]):
                body.append(placed)
                if kind is not instruction:
                    self._report_if_broken(placed, function)
            elif kind is Kind.CLOSE:
                function.close = placed
                return next(remaining, None)
            else:
                following = placed
                break
        last = body[-1] if body else header
        if len(self.errors) == errors_before or not last[1].problem:
            self.errors.append(
                ParseError(_span(last), "expected `}` after this, to end the function", function)
            )
        return following

    def _report_if_broken(self, placed: Placed, function: FunctionSource | None) -> None:
        line, statement = placed
        if problem := statement.problem:
            span = statement.span_between(problem.start, problem.end, line)
            is_header = "@" in statement.text and statement.text.rstrip().endswith("{")
            is_like_ir = bool(function or statement.shape.opcode or statement.name or is_header)
            self.errors.append(ParseError(span, problem.message, function, is_like_ir=is_like_ir))


def _names_in(statements: list[Placed]) -> list[tuple[str, str]]:
    return [(sigil, each.holes[hole]) for _, each in statements for sigil, hole in each.shape.module_holes]


def _stays_in_body(statement: Statement) -> bool:
    kind = statement.shape.kind
    return (
        kind in _IN_BODY
        or kind is Kind.USE_LIST_ORDER
        or (kind is Kind.BROKEN and not statement.shape.opcode)
    )


def _span(placed: Placed) -> SegmentSpan:
    line, statement = placed
    return statement.span(statement.node, line)
