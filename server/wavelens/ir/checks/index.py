"""Keeps each segment's directives, and which segments hold what, in step through edits.

A check of one segment asks about the others by key, such as `variable GCN REG`, and its scope records the
key. An edit returns the keys that it changed, which outdates just the segments that asked.
"""

import re
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from wavelens.syntax.filecheck.directives import Directive, DirectiveReader
from wavelens.syntax.filecheck.names import label_name
from wavelens.syntax.filecheck.runs import DEFAULT_PREFIX, CheckRun
from wavelens.syntax.filecheck.strays import Fault, Stray, read_stray
from wavelens.syntax.segment import Segment

if TYPE_CHECKING:
    from wavelens.ir.document import Document

GLOBALS = "globals"
"""The key that changes with the names, or the order, of the file's functions and variables."""

_START = attrgetter("start")
_LINES_REMEMBERED = 20_000
_PREFIX_FLAG = re.compile(r"check-prefix(?:es)?[= ]([\w,-]+)")


def used_key(prefix: str) -> str:
    return f"prefix {prefix}"


def label_key(prefix: str) -> str:
    return f"label {prefix}"


def labelled_key(prefix: str, function: str) -> str:
    return f"labelled {prefix} {function}"


def variable_key(prefix: str, name: str) -> str:
    return f"variable {prefix} {name}"


def unknown_key(prefix: str) -> str:
    return f"unknown {prefix}"


def spoken_of_key(prefix: str) -> str:
    """For a prefix that a comment gives to FileCheck, as a RUN line does that is switched off."""
    return f"spoken {prefix}"


class SegmentChecks(NamedTuple):
    """Each with its line in the segment."""

    directives: list[tuple[int, Directive]]
    strays: list[tuple[int, Stray]]
    keys: set[str]
    bindings: list[str]
    """The keys of its labels and definitions, whose order matters."""


class _Line(NamedTuple):
    directive: Directive | None
    stray: Stray | None
    keys: Sequence[str]
    bindings: Sequence[str]


class CheckIndex:
    """With no runs it is empty, and costs nothing."""

    def __init__(self, document: "Document", runs: Sequence[CheckRun]) -> None:
        self._document = document
        self.runs = runs
        self._read_line = lru_cache(maxsize=_LINES_REMEMBERED)(self._read_new_line)
        self._of_segment: dict[Segment, SegmentChecks] = {}
        self._holders: dict[str, list[Segment]] = {}

    @cached_property
    def reader(self) -> DirectiveReader:
        prefixes = (prefix for run in self.runs for prefix in run.prefixes)
        return DirectiveReader(prefixes, (prefix for run in self.runs for prefix in run.comment_prefixes))

    def of(self, segment: Segment) -> SegmentChecks:
        self._fill()
        return self._of_segment.get(segment) or SegmentChecks([], [], set(), [])

    def holders(self, key: str) -> Sequence[Segment]:
        """In source order."""
        self._fill()
        return self._holders.get(key, ())

    def nearest_above(self, key: str, segment: Segment) -> Segment | None:
        holders = self.holders(key)
        place = bisect_left(holders, segment.start, key=_START)
        return holders[place - 1] if place else None

    def directives(self) -> Iterator[tuple[int, Directive]]:
        """All of the file's, each with its line in the file."""
        for segment in self._document.segments if self.runs else ():
            yield from ((segment.start + line, each) for line, each in self.of(segment).directives)

    def update(self, removed: list[Segment], added: list[Segment]) -> set[str]:
        """Follows an edit, and returns the keys that it changed."""
        if not self._of_segment:
            return set()
        before = [self._remove(segment) for segment in removed]
        after = [self._add(segment) for segment in added]
        changed = _keys_of(before) ^ _keys_of(after)
        if _bindings_of(before) != _bindings_of(after):
            changed.update(_bindings_of(before), _bindings_of(after))
        if _globals_of(removed) != _globals_of(added) or _headers_of(removed) != _headers_of(added):
            changed.add(GLOBALS)
        return changed

    def _fill(self) -> None:
        if self.runs and not self._of_segment:
            for segment in self._document.segments:
                self._add(segment)

    def _add(self, segment: Segment) -> SegmentChecks:
        checks = self._of_segment[segment] = SegmentChecks([], [], set(), [])
        for number, line in enumerate(segment.lines):
            if ";" in line or ":" in line:
                directive, stray, keys, bindings = self._read_line(line)
                if directive:
                    checks.directives.append((number, directive))
                    checks.bindings.extend(bindings)
                elif stray:
                    checks.strays.append((number, stray))
                checks.keys.update(keys)
        for key in checks.keys:
            insort(self._holders.setdefault(key, []), segment, key=_START)
        return checks

    def _remove(self, segment: Segment) -> SegmentChecks:
        checks = self._of_segment.pop(segment)
        for key in checks.keys:
            self._holders[key].remove(segment)
            if not self._holders[key]:
                del self._holders[key]
        return checks

    def _read_new_line(self, line: str) -> _Line:
        if directive := self.reader.read(line):
            prefix = directive.prefix
            bindings = [variable_key(prefix, each.name) for each in directive.variables if each.is_definition]
            keys = [used_key(prefix)]
            if directive.is_label:
                bindings.append(label_key(prefix))
                if name := label_name(directive):
                    keys.append(labelled_key(prefix, name.text))
            return _Line(directive, None, [*keys, *bindings], bindings)
        if "FileCheck" in line or "check-prefix" in line:
            named = [prefix for listed in _PREFIX_FLAG.findall(line) for prefix in listed.split(",")]
            is_piped = "|" in line and "RUN:" not in line
            return _Line(
                None, None, [*map(spoken_of_key, named or ([DEFAULT_PREFIX] if is_piped else []))], ()
            )
        stray = read_stray(line, self.reader.prefixes)
        if stray is None or self.reader.is_commented_out(line):
            return _Line(None, None, (), ())
        return _Line(
            None, stray, [unknown_key(stray.written)] if stray.fault is Fault.UNKNOWN_PREFIX else (), ()
        )


def _keys_of(checks: Iterable[SegmentChecks]) -> set[str]:
    return {key for each in checks for key in each.keys}


def _bindings_of(checks: Iterable[SegmentChecks]) -> list[str]:
    return [key for each in checks for key in each.bindings]


def _globals_of(segments: Iterable[Segment]) -> list[str]:
    return [key for segment in segments for key in segment.keys if key[0] == "@"]


def _headers_of(segments: Iterable[Segment]) -> list[str]:
    """A segment's keys include those in its comments, so a new header may leave them as they are."""
    return [segment.lines[0] for segment in segments]
