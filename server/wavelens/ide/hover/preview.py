"""A fix as the lines that it takes away and adds."""

from wavelens.text.buffer import Buffer, split_lines, without_end
from wavelens.text.span import Edit, Span

_MAX_LINES = 24


def preview(buffer: Buffer, edits: list[Edit]) -> str:
    """In the style of a diff, without context lines. `edits` are in order."""
    groups: list[list[Edit]] = []
    for edit in edits:
        if groups and edit.span.line <= groups[-1][-1].span.end_line:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    lines = [line for group in groups[: _MAX_LINES + 1] for line in _changed_lines(buffer, group)]
    return "\n".join(lines[:_MAX_LINES] + ["  …"] * (len(lines) > _MAX_LINES))


def _changed_lines(buffer: Buffer, edits: list[Edit]) -> list[str]:
    last = edits[-1].span.end_line
    whole = Span(edits[0].span.line, 0, last, len(buffer.line(last)))
    before, after = (
        [without_end(line).strip() for line in split_lines(text)]
        for text in (buffer.slice(whole), buffer.edited(edits, whole))
    )
    kept = set(before) & set(after)
    return [
        f"{sign} {line}"
        for sign, lines in (("-", before), ("+", after))
        for line in lines
        if line not in kept
    ]
