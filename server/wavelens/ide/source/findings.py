"""Moves the findings of a file's builds onto its lines: one for each line and rule, naming its builds."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from wavelens.ide.source.places import is_ignored, span_at, span_of_name
from wavelens.ide.source.table import groups_of
from wavelens.ide.source.wording import figures_in, for_the_source, gist_of, is_about_ir
from wavelens.ir.debug_info import Frame, Frames
from wavelens.rules.rule import FileNote, Severity
from wavelens.text.span import Span
from wavelens.toolchain.builds.of_source import SourceBuild, Standing
from wavelens.toolchain.builds.stored import StoredBuild
from wavelens.toolchain.source_text import SourceText
from wavelens.toolchain.sources import own_frame

_MOST_LABELS = 3
_MOST_NOTES = 4
_MOST_OTHER_WORDINGS = 2
# No compiler writes IR that draws these.
_SIGNS_OF_A_BROKEN_FILE = ("syntax-error", "undefined-symbol")


class BuildFinding(NamedTuple):
    """A finding on a build's IR, with the places in the source that it and its notes come from."""

    rule: str
    severity: Severity
    message: str
    function: str | None
    ir_line: int
    frames: Frames
    notes: tuple[tuple[Frames, str], ...]


class SourceFinding(NamedTuple):
    span: Span
    rule: str
    severity: Severity
    message: str
    function: str | None
    notes: list[FileNote]
    builds: list[tuple[Path, int]]
    """The IR of each build that it holds for, and its first line there, from 0."""


Checked = Sequence[tuple[SourceBuild, Sequence[BuildFinding]]]


class _Sighting(NamedTuple):
    build: SourceBuild
    finding: BuildFinding
    frame: Frame


def is_broken(findings: Sequence[BuildFinding]) -> bool:
    """Whether the IR was cut short, or damaged."""
    return any(each.rule in _SIGNS_OF_A_BROKEN_FILE for each in findings)


def findings_on(text: SourceText, checked: Checked) -> list[SourceFinding]:
    """In source order. Where builds word a finding differently, the first of them gives the message."""
    by_cause = defaultdict(list)
    for build, findings in checked:
        for finding in findings:
            if frame := _frame_of(finding, build):
                by_cause[frame.line, finding.rule].append(_Sighting(build, finding, frame))
    builds = _Builds([build for build, _ in checked])
    kept = (group for (line, rule), group in by_cause.items() if not is_ignored(text, rule, line))
    return sorted((_merged(text, group, builds) for group in kept), key=lambda each: (each.span, each.rule))


def _frame_of(finding: BuildFinding, build: SourceBuild) -> Frame | None:
    """What has no line in this file goes on its kernel, if that is defined here."""
    assert build.stored.summary
    if frame := build.frame_here(finding.frames):
        return frame
    if finding.function in build.stored.summary.kernels:
        return build.kernels.get(finding.function or "")
    return next(iter(build.kernels.values()), None)


class _Builds:
    def __init__(self, builds: list[SourceBuild]) -> None:
        rows = [
            row for group in groups_of(k for each in builds for k in each.stored.kernels) for row in group
        ]
        self._labels = {(row.kernel.path, row.kernel.function): row.label for row in rows}
        self._any_label = {row.kernel.path: row.label for row in reversed(rows)}
        self._by_kernel = defaultdict(set)
        for path, function in self._labels:
            self._by_kernel[function].add(path)

    def label(self, sighting: _Sighting) -> str:
        path = sighting.build.stored.path
        return self._labels.get((path, sighting.finding.function or "")) or self._any_label.get(
            path, path.name
        )

    def in_words(self, sightings: list[_Sighting]) -> str:
        """For one sighting in each build: `2 of 3 builds: gfx942; gfx950`."""
        # A function that is no kernel counts the builds of the kernels beside it.
        kernels = {
            name
            for build, finding, _ in sightings
            for name in ([finding.function] if finding.function in self._by_kernel else build.kernels)
        }
        paths = {each.build.stored.path for each in sightings}
        total = len(paths.union(*(self._by_kernel.get(name or "", ()) for name in kernels)))
        labels = [self.label(each) for each in sightings[:_MOST_LABELS]]
        if len(sightings) > _MOST_LABELS:
            labels.append(f"and {len(sightings) - _MOST_LABELS:,} more")
        if total == 1:
            words = labels[0]
        elif len(sightings) == total:
            words = "both builds" if total == 2 else f"all {total:,} builds"
        else:
            words = f"{len(sightings):,} of {total:,} builds: {'; '.join(labels)}"
        is_unconfirmed = all(each.build.standing is Standing.UNCONFIRMED for each in sightings)
        return f"{words}, {Standing.UNCONFIRMED.value}" if is_unconfirmed else words


def _merged(text: SourceText, sightings: list[_Sighting], builds: _Builds) -> SourceFinding:
    first_in_build: dict[StoredBuild, _Sighting] = {}
    for each in sightings:
        first_in_build.setdefault(each.build.stored, each)
    in_each_build = list(first_in_build.values())
    _, finding, frame = first = sightings[0]
    is_on_kernel = frame.line == frame.function_line and (not frame.column or text.is_python)
    span = span_of_name(text, frame.line, frame.function) if is_on_kernel else span_at(text, frame)
    about = builds.in_words(in_each_build)
    if len({figures_in(each.finding.message) for each in in_each_build}) > 1:
        about += f"; as in {builds.label(first)}"
    by_gist: dict[str, _Sighting] = {}
    for each in sightings:
        by_gist.setdefault(gist_of(each.finding.message), each)
    others = [
        FileNote(span, f"in {builds.label(each)}: {_worded(text, each, each.finding.message)}")
        for each in list(by_gist.values())[1 : _MOST_OTHER_WORDINGS + 1]
    ]
    return SourceFinding(
        span,
        finding.rule,
        finding.severity,
        f"{_worded(text, first, finding.message)} [{about}]",
        finding.function,
        [*islice(_notes(text, first, span), _MOST_NOTES), *others],
        [(each.build.stored.path, each.finding.ir_line) for each in in_each_build],
    )


def _notes(text: SourceText, sighting: _Sighting, span: Span) -> Iterator[FileNote]:
    build, finding, _ = sighting
    own = own_frame(finding.frames)
    if own and own.path not in build.recorded:
        yield FileNote(span, f"the code is at {own.path}:{own.line}")
    seen = {span.line + 1}
    for frames, message in finding.notes:
        if (frame := build.frame_here(frames)) and frame.line not in seen and not is_about_ir(message):
            seen.add(frame.line)
            yield FileNote(span_at(text, frame), _worded(text, sighting, message))


def _worded(text: SourceText, sighting: _Sighting, message: str) -> str:
    """Where no file of the build names the arguments, the source does, unless some became constants."""
    build, function = sighting.build, sighting.finding.function
    place = build.kernels.get(function or "")
    parameters = text.parameters_at(place.line) if place else ()
    is_lined_up = len(parameters) == build.stored.count_of_arguments(function or "")
    return for_the_source(message, parameters if is_lined_up else ())
