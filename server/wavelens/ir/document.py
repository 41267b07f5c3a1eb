"""An open file: its text, its segments and its modules, kept in step through edits."""

from bisect import bisect_right
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from wavelens.ir.checks.index import CheckIndex
from wavelens.ir.inheritance import Inheritance, Lineage
from wavelens.ir.module import EXCERPT, Module
from wavelens.syntax.filecheck.runs import check_runs
from wavelens.syntax.outline import Outline
from wavelens.syntax.parser import Parser
from wavelens.syntax.run_lines import read_run_lines
from wavelens.syntax.sections import Section
from wavelens.syntax.segment import Segment, read_segments
from wavelens.syntax.splitter import statements_by_text
from wavelens.syntax.statement import Statement
from wavelens.text.buffer import Buffer, LineChange
from wavelens.text.span import Edit

_START = attrgetter("start")


class Change(NamedTuple):
    """What an edit outdated."""

    removed: list[Segment]
    added: list[Segment]
    keys: set[str]
    """Top-level entities that appeared, went or now read differently, and outdated searches."""
    has_new_modules: bool
    """A line that parts modules changed, or one in a file of dumps, so every module was replaced."""


class Document:
    def __init__(self, text: str, parser: Parser | None = None) -> None:
        self.buffer = Buffer(text)
        self.parser = parser or Parser()
        self._known: dict[str, Statement] = {}
        lines = self.buffer.lines
        self.segments = [
            Segment(start, lines[start:stop], opens) for start, stop, opens in read_segments(lines, 0)
        ]
        self.directives = _directives(self.segments)
        """The comment lines that start with `RUN:`, `XFAIL:` or `wavelens:`."""
        self.checks = CheckIndex(self, check_runs(read_run_lines(self.directives)))
        self._gather_modules()

    @property
    def is_log(self) -> bool:
        """Whether it is a tool's output, in which other text may stand between the definitions."""
        return not self._first_markers.keys() <= {Section.FILE, Section.FOREIGN}

    @property
    def skipped_lines(self) -> int:
        """How many lines of text are not analysed because they are not IR, or are a diff of it."""
        skipped = (each.lines[1:] for each in self.segments if each.opens) if self._first_markers else ()
        return sum(bool(line.strip()) for lines in skipped for line in lines)

    def is_first_of_its_kind(self, marker: Segment) -> bool:
        return marker.opens is not None and self._first_markers[marker.opens] is marker

    def outline(self, segment: Segment) -> Outline:
        return segment.outline(self.parser, self._known)

    def segment_at(self, line: int) -> Segment:
        return self.segments[self._index_at(line)]

    def segments_between(self, first_line: int, last_line: int) -> list[Segment]:
        return self.segments[self._index_at(first_line) : self._index_at(last_line) + 1]

    def module_of(self, segment: Segment) -> Module:
        return self.modules[bisect_right(self.modules, segment.start, key=_START) - 1]

    def segments_of(self, module: Module) -> list[Segment]:
        following = bisect_right(self.modules, module.start, key=_START)
        if self.modules[following - 1] is not module:
            return []  # A marker on the first line leaves nothing to the module above it.
        stop = self.modules[following].start if following < len(self.modules) else len(self.buffer.lines)
        return self.segments_between(module.start, stop - 1)

    def apply(self, edit: Edit) -> Change:
        removed, added = self._resegment(self.buffer.apply(edit))
        if any(segment.parsed for segment in removed):
            reused = [] if all(segment.parsed for segment in added) else removed
            self._known = statements_by_text(
                each for old in reused if old.parsed for each in old.parsed.statements
            )
        if any(segment.directives for segment in (*removed, *added)):
            self.directives = _directives(self.segments)
            if (runs := check_runs(read_run_lines(self.directives))) != self.checks.runs:
                self.checks = CheckIndex(self, runs)
        check_keys = self.checks.update(removed, added)
        # A dump reads the dumps above it, and nothing records which parts.
        has_dumps = Section.DUMP in self._first_markers
        changes_a_marker = any(segment.opens for segment in (*removed, *added))
        if has_dumps or changes_a_marker or self._moves_a_module_id(removed, added):
            self._gather_modules()
            return Change(removed, added, set(), has_new_modules=True)
        for segment in removed:
            self._owners.pop(segment).remove(segment)
        for segment in added:
            self._adopt(segment, self.module_of(segment))
        searches = (module.outdate_searches([*removed, *added]) for module in self.modules)
        keys = self._changed_keys(removed, added).union(check_keys, *searches)
        if sum(module.outdate_excerpt() for module in self.modules):
            keys.add(EXCERPT)
        return Change(removed, added, keys, has_new_modules=False)

    def _resegment(self, change: LineChange) -> tuple[list[Segment], list[Segment]]:
        segments, lines = self.segments, self.buffer.lines
        growth = change.new_stop - change.old_stop
        first = self._index_at(change.start - 1)
        if edited := segments[first].edited_within(lines, change, self.parser):
            added, last = [edited], first + 1
        else:
            added, last = self._read_segments(first, change)
        removed = segments[first:last]
        while removed and added and _are_alike(removed[0], added[0]):
            del removed[0], added[0]
            first += 1
        while removed and added and _are_alike(removed[-1], added[-1]):
            del removed[-1], added[-1]
        segments[first : first + len(removed)] = added
        if growth:
            for segment in segments[first + len(added) :]:
                segment.start += growth
        return removed, added

    def _read_segments(self, first: int, change: LineChange) -> tuple[list[Segment], int]:
        """Reads from that segment until the new ones fall in with the old again, at the index returned."""
        segments, lines = self.segments, self.buffer.lines
        growth = change.new_stop - change.old_stop
        added = []
        for start, stop, opens in read_segments(lines, segments[first].start):
            added.append(Segment(start, lines[start:stop], opens))
            following = self._index_at(stop - growth)
            if stop >= change.new_stop and segments[following].start == stop - growth >= change.old_stop:
                return added, following
        return added, len(segments)

    def _changed_keys(self, removed: list[Segment], added: list[Segment]) -> set[str]:
        if not all(segment.parsed for segment in removed):
            return {key for segment in (*removed, *added) for key in segment.keys}
        before, after = self._definition_texts(removed), self._definition_texts(added)
        return {key for key in before.keys() | after.keys() if before.get(key) != after.get(key)}

    def _definition_texts(self, segments: list[Segment]) -> dict[str, list[str]]:
        texts: dict[str, list[str]] = {}
        for segment in segments:
            definitions = self.outline(segment).definitions
            for key in segment.keys:
                texts.setdefault(key, []).extend(statement.text for _, statement in definitions.get(key, ()))
        return texts

    def _moves_a_module_id(self, removed: list[Segment], added: list[Segment]) -> bool:
        """The one `; ModuleID` of an ordinary file parts nothing, so an edit beside it moves none."""
        if not any(segment.names_module for segment in (*removed, *added)):
            return False
        return len(self.modules) > 1 or sum(segment.names_module for segment in self.segments) > 1

    def _gather_modules(self) -> None:
        self.modules = [Module(self, None)]
        self._owners: dict[Segment, Module] = {}
        self._first_markers: dict[Section, Segment] = {}
        is_named = False
        for segment in self.segments:
            # A second `; ModuleID` shows that two modules were printed one after the other.
            if segment.opens or (is_named and segment.names_module):
                self.modules.append(Module(self, segment))
            if segment.opens:
                self._first_markers.setdefault(segment.opens, segment)
            is_named = segment.names_module or (is_named and not segment.opens)
            self._adopt(segment, self.modules[-1])
        if Section.DUMP in self._first_markers:
            self._link_dumps()

    def _link_dumps(self) -> None:
        lineage = None
        for module in self.modules:
            if module.is_whole:
                lineage = Lineage(module)
            elif lineage and module.section is Section.DUMP:
                module.inheritance = Inheritance(lineage, module)
                lineage.add(module)

    def _adopt(self, segment: Segment, module: Module) -> None:
        self._owners[segment] = module
        module.add(segment)

    def _index_at(self, line: int) -> int:
        return max(0, bisect_right(self.segments, line, key=_START) - 1)


def _are_alike(first: Segment, second: Segment) -> bool:
    return first.lines == second.lines and first.opens is second.opens


def _directives(segments: Iterable[Segment]) -> list[str]:
    return [line for segment in segments for line in segment.directives]
