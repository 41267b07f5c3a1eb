"""`; wavelens: ignore=RULE` comments: honouring them, and writing them."""

from collections.abc import Iterator

from wavelens.syntax.directives import MARKER, Entry, read_directive
from wavelens.text.buffer import Buffer
from wavelens.text.span import Edit, Span


def is_ignored(buffer: Buffer, rule: str, span: Span) -> bool:
    return any(rule in entry.names for _, entry in _ignore_entries(buffer, span))


def ignore_on_line(buffer: Buffer, rule: str, span: Span) -> Edit:
    """Adds the rule to a comment that is already there, or else adds one at the end of the first line."""
    for number, entry in _ignore_entries(buffer, span):
        return _extension(number, entry, rule)
    end = len(buffer.line(span.line).rstrip())
    return Edit(Span(span.line, end, span.line, end), f" ; {MARKER} ignore={rule}")


def ignore_in_file(buffer: Buffer, rule: str) -> Edit:
    """The comment goes below the file's opening comments, where tools look for their own notes first."""
    number = 0
    while buffer.line(number).lstrip().startswith(";"):
        directive = read_directive(buffer.lines[number])
        for entry in directive.entries if directive else ():
            if entry.key == "ignore-file":
                return _extension(number, entry, rule)
        number += 1
    number = min(number, len(buffer.lines) - 1)
    return Edit(Span(number, 0, number, 0), f"; {MARKER} ignore-file={rule}{buffer.line_end(number)}")


def _ignore_entries(buffer: Buffer, span: Span) -> Iterator[tuple[int, Entry]]:
    """Those on the span's own lines, and on a line of their own just above."""
    for number in range(max(span.line - 1, 0), min(span.end_line + 1, len(buffer.lines))):
        directive = read_directive(buffer.lines[number])
        if directive and (number >= span.line or directive.stands_alone):
            yield from ((number, entry) for entry in directive.entries if entry.key == "ignore")


def _extension(number: int, entry: Entry, rule: str) -> Edit:
    return Edit(Span(number, entry.start, number, entry.end), f"{entry.key}={','.join([*entry.names, rule])}")
