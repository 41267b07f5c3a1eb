"""Reads and writes the comment that keeps a function's launch, for an editor's input box."""

from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.machine.arguments import argument_called, hidden_arguments
from wavelens.machine.launch import LaunchError
from wavelens.machine.requests import (
    ARGUMENT_KEY,
    Request,
    comment_for,
    is_run_key,
    run_comment_lines,
    with_entry,
)
from wavelens.syntax.directives import MARKER, Entry, read_directive
from wavelens.text.span import Edit, Span


def argument_names(facts: Facts) -> list[str]:
    """What a comment may call each argument that the author passes."""
    names, hidden = facts.get(SourceNames), hidden_arguments(facts)
    texts = ((each, names.text(each).removeprefix("%")) for each in facts.function.arguments)
    return [text if text.isidentifier() else str(each.index) for each, text in texts if each not in hidden]


def comment_text(facts: Facts) -> str:
    """The entries as they stand, even those that are wrong, in the form that `comment_edit` takes."""
    buffer = facts.function.scope.module.document.buffer
    entries = (each for line in run_comment_lines(facts) for each in _entries(buffer.line(line)))
    return " ".join(f"{_short_key(each.key)}={each.value}" for each in entries if is_run_key(each.key))


def comment_edit(facts: Facts, text: str) -> Edit | None:
    """From text such as `0=a.npy n=1024 grid=4`. Raises LaunchError. None if the comment says that already.

    Other entries and remarks that share a line with the old launch stay.
    """
    request = _read(facts, text)
    function = facts.function
    buffer = function.scope.module.document.buffer
    header = function.scope.segment.start + function.span.line
    old_lines = run_comment_lines(facts)
    first = min(old_lines, default=header)
    lines = [
        _without_launch(buffer.line(number)) if number in old_lines else buffer.line(number)
        for number in range(first, header)
    ]
    if request != Request():
        lines.append(comment_for(request))
    end = buffer.line_end(header) or "\n"
    edit = Edit(Span(first, 0, header, 0), "".join(line + end for line in lines if line))
    return None if edit.text == buffer.slice(edit.span) else edit


def _read(facts: Facts, text: str) -> Request:
    if ";" in text or " -- " in text or len(text.splitlines()) > 1:
        raise LaunchError("expected one line of entries, such as `0=a.npy n=1024 grid=4`")
    request = Request()
    for entry in _entries(f"; {MARKER} {text}"):
        if not entry.value:
            raise LaunchError(f"`{entry.key}` needs a value, as in `{entry.key}=...`")
        key = entry.key if is_run_key(entry.key) else ARGUMENT_KEY + entry.key
        request = with_entry(request, entry._replace(key=key, value=entry.value.replace(" ", "")))
    for which, _ in request.arguments:
        argument_called(which, facts)
    return request


def _entries(line: str) -> list[Entry]:
    directive = read_directive(line)
    return directive.entries if directive else []


def _short_key(key: str) -> str:
    """An argument that is called `grid` keeps its prefix."""
    name = key.removeprefix(ARGUMENT_KEY)
    return key if is_run_key(name) else name


def _without_launch(line: str) -> str:
    for entry in reversed(_entries(line)):
        if is_run_key(entry.key):
            line = line[: entry.start].rstrip() + line[entry.end :]
    return "" if line.split() == [";", MARKER] else line
