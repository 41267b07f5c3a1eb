"""The lane map of a race: the two waves that its message names, against the bytes that they touch."""

from collections.abc import Iterable, Iterator
from math import gcd
from typing import NamedTuple

from wavelens.analysis.lanes import lane_ranges
from wavelens.engine.results import Result
from wavelens.ide.lanes.lane_map import Cell, LaneMap
from wavelens.rules.execution.support.race_picture import PicturedAccess, RacePicture

# A tensor copy can have thousands of pieces under one lane. Those around the overlap are the ones to see.
_MOST_COLUMNS = 256
_MOST_RANGES_LISTED = 4
_TEXT_COLUMNS = 64


class _Entry(NamedTuple):
    lane: int
    bytes: range
    is_racing: bool


def race_map_among(results: Iterable[Result], line: int) -> LaneMap | None:
    """Of the first race that has its finding or one of its two accesses on that line of the document."""
    for result in results:
        picture, start = result.finding.detail, result.segment.start
        if isinstance(picture, RacePicture):
            spans = result.finding.span, picture.earlier.span, picture.later.span
            if any(each.line <= line - start <= each.end_line for each in spans):
                return _race_map(picture, start)
    return None


def _race_map(picture: RacePicture, segment_start: int) -> LaneMap:
    accesses = picture.earlier, picture.later
    sides = [_entries_of(each, picture.wave_size) for each in accesses]
    width = gcd(*(edge for side in sides for each in side for edge in (each.bytes.start, each.bytes.stop)))
    earlier, later = ({start for each in side for start in each.bytes[::width]} for side in sides)
    contested = {start for start in earlier & later if any(start in each for each in picture.overlap)}
    starts = _around(sorted(earlier | later), contested)
    columns = {start: column for column, start in enumerate(starts)}
    cells = [
        cell
        for group, side in enumerate(sides)
        for cell in _cells_of(side, group, columns, width, picture.array)
    ]
    titles = [
        f"Line {segment_start + each.span.line + 1}: wave {each.item // picture.wave_size} {each.verb}"
        for each in accesses
    ]
    found = LaneMap(
        title=f"A race on {picture.array}",
        summary=f"Both touch {_bytes_in_words(sorted(contested), width)}, and nothing orders them.",
        assumptions=[],
        column_kind="bytes",
        column_count=len(starts),
        cells=cells,
        text="",
        group_titles=titles,
        column_labels=list(map(str, starts)),
        contested=[columns[start] for start in starts if start in contested],
    )
    return found._replace(text="\n".join([f"{found.title}.", found.summary, *_drawing(found, width)]))


def _entries_of(access: PicturedAccess, wave_size: int) -> list[_Entry]:
    """Those of the wave that the message names."""
    return [
        _Entry(item % wave_size, range(offset, offset + access.size), is_racing)
        for item, offset, is_racing in zip(access.items, access.offsets, access.racing, strict=True)
        if item // wave_size == access.item // wave_size
    ]


def _around(starts: list[int], contested: set[int], most: int = _MOST_COLUMNS) -> list[int]:
    """At most that many, among them the first that is contested."""
    middle = starts.index(min(contested)) if contested else 0
    first = max(0, min(middle - most // 4, len(starts) - most))
    return starts[first : first + most]


def _cells_of(
    side: list[_Entry], group: int, columns: dict[int, int], width: int, array: str
) -> Iterator[Cell]:
    by_lane: dict[int, list[_Entry]] = {}
    for entry in side:
        by_lane.setdefault(entry.lane, []).append(entry)
    for lane, entries in sorted(by_lane.items()):
        used = {columns[start] for each in entries for start in each.bytes[::width] if start in columns}
        offset, is_racing = entries[0].bytes.start, any(each.is_racing for each in entries)
        yield Cell(lane, group, offset, tuple(sorted(used)), is_racing, f"{array}{offset:+}")


def _bytes_in_words(starts: list[int], width: int) -> str:
    """Such as `bytes 0-3, 128-131`."""
    runs: list[range] = []
    for start in starts:
        first = runs.pop().start if runs and runs[-1].stop == start else start
        runs.append(range(first, start + width))
    texts = [f"{each.start}-{each[-1]}" if len(each) > 1 else str(each.start) for each in runs]
    more = f" and {len(runs) - _MOST_RANGES_LISTED} more runs" if len(runs) > _MOST_RANGES_LISTED else ""
    noun = "byte" if sum(map(len, runs)) == 1 else "bytes"
    return f"{noun} {', '.join(texts[:_MOST_RANGES_LISTED])}{more}"


def _drawing(found: LaneMap, width: int) -> Iterator[str]:
    """A row for each access, and in it a character for each column."""
    contested = set(found.contested)
    shown = _around(list(range(found.column_count)), contested, _TEXT_COLUMNS)
    for group, title in enumerate(found.group_titles):
        cells = [each for each in found.cells if each.group == group]
        racing = {each.lane for each in cells if each.clashes}
        used = {column for each in cells for column in each.columns}
        lanes = lane_ranges([lane in racing for lane in range(max(racing, default=0) + 1)])
        yield f"{title}; {lanes} {'races' if len(racing) == 1 else 'race'}."
        yield "  " + "".join("#" if each in contested else "o" if each in used else "." for each in shown)
    first, size = found.column_labels[shown[0]], "1 byte" if width == 1 else f"{width} bytes"
    yield f"  (each is {size} that either touches, from byte {first}: # both, o this one, . the other)"
