"""Edits that add or remove whole statements and leave the lines around them as they were."""

from wavelens.syntax.statement import Statement
from wavelens.text.buffer import without_end
from wavelens.text.span import Edit, Span


class Layout:
    def __init__(self, lines: list[str], line_end: str) -> None:
        self._lines = lines
        self._line_end = line_end

    def insert_before(self, line: int, statement: Statement, texts: list[str], indent: bool = True) -> Edit:
        span = statement.span(statement.node, line)
        lead = self._lead(span)
        if lead is None:
            return Edit(Span(*span[:2], *span[:2]), "".join(f"{text} " for text in texts))
        new_lines = "".join(f"{lead * indent}{text}{self._end_of(span.line)}" for text in texts)
        return Edit(Span(span.line, 0, span.line, 0), new_lines)

    def insert_after(self, line: int, statement: Statement, texts: list[str]) -> Edit:
        span = statement.span(statement.node, line)
        column = len(without_end(self._lines[span.end_line]))
        if self._rest(span).lstrip()[:1] not in ("", ";"):
            column = span.end_column
        line_end = self._end_of(span.end_line)
        return Edit(
            Span(span.end_line, column, span.end_line, column), "".join(line_end + text for text in texts)
        )

    def remove(self, line: int, statement: Statement) -> Edit:
        """A comment beside the statement stays."""
        span = statement.span(statement.node, line)
        rest = self._rest(span)
        if self._lead(span) is not None and not rest.strip():
            return Edit(Span(span.line, 0, span.end_line + 1, 0), "")
        return Edit(span._replace(end_column=span.end_column + len(rest) - len(rest.lstrip(" \t"))), "")

    def _lead(self, span: Span) -> str | None:
        """The indentation, if nothing else precedes the span on its line."""
        line = self._lines[span.line]
        return line[: span.column] if len(line) - len(line.lstrip()) >= span.column else None

    def _rest(self, span: Span) -> str:
        return self._lines[span.end_line][span.end_column :]

    def _end_of(self, number: int) -> str:
        line = self._lines[number]
        return line[len(without_end(line)) :] or self._line_end
