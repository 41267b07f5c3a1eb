"""The lanes of a wave against the banks or cache lines that they use."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelens.amdgpu.memory_model import BANK_BYTES
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import lane_ranges, layout_of
from wavelens.analysis.memory.banks import words_by_bank
from wavelens.analysis.memory.costs import Costed
from wavelens.analysis.memory.judgement import is_scattered
from wavelens.analysis.memory.lines import lines_by_lane, private_lines_by_lane
from wavelens.analysis.memory.pricing import Cost
from wavelens.analysis.memory.reasons import assumptions_of
from wavelens.analysis.memory.spread import from_first_lane
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.lanes.figures import costs_of, offset_texts, offsets_in_words, summary_of, title_of
from wavelens.ide.lines import instructions_on

_MOST_LINES_LISTED = 8
_MARKS = ".o23456789#"
"""By the number of words in a bank."""


class Cell(NamedTuple):
    """One active lane."""

    lane: int
    group: int
    """Only lanes of one group can conflict. For cache lines, all are in group 0."""
    offset: int
    """In bytes from the first active lane, leaving out a run-time stride."""
    columns: tuple[int, ...]
    """The banks that it uses, or the lines, which are numbered in order of address."""
    clashes: bool
    """Whether it meets another word in a bank, wastes most of a cache line, or races."""
    offset_text: str
    """The offset with any run-time stride, such as `6 * stride_cm + 16`."""


class LaneMap(NamedTuple):
    """For the worst wave. It has no cells if the cost is unknown, and then the summary says why."""

    title: str
    summary: str
    assumptions: list[str]
    column_kind: str
    """`bank`, `cache line`, or for a race `bytes`."""
    column_count: int
    cells: list[Cell]
    text: str
    """All of it as plain text."""
    group_titles: Sequence[str] = ()
    """For a race, whose two accesses are groups 0 and 1."""
    column_labels: Sequence[str] = ()
    """For a race, the first byte of each column. Bytes that neither access touches have no column."""
    contested: Sequence[int] = ()
    """For a race, the columns that both touch."""


def lane_map_at(analyzer: Analyzer, line: int) -> LaneMap | None:
    """Of the access on that line."""
    facts = analyzer.facts_at(line)
    if facts is None:
        return None
    sides = [side for each in instructions_on(facts.function, line, line) for side in costs_of(each, facts)]
    return lane_map_of(most_telling(sides), facts) if sides else None


def most_telling(sides: Sequence[Costed]) -> Costed:
    """Of the sides of a copy: the costly one, or else the first with a cost."""
    return max(sides, key=lambda each: (is_wasteful(each), each.cost.wave is not None))


def is_wasteful(costed: Costed) -> bool:
    """Whether a drawing has something to show, whoever chose the layout."""
    return costed.cost.degrees.least > 1 or is_scattered(costed)


def lane_map_of(costed: Costed, facts: Facts) -> LaneMap:
    cost = costed.cost
    title, summary = title_of(costed), summary_of(costed, facts).replace("`", "")
    assumptions = assumptions_of(costed, facts)
    count = cost.banking.banks if cost.banking else cost.lines.touched if cost.lines else 0
    lines = [
        f"{title}.",
        summary,
        offsets_in_words(costed, facts),
        *drawing_of(costed, facts),
        *(f"Assumed: {each}." for each in assumptions),
    ]
    kind = "bank" if costed.access.memory == "lds" else "cache line"
    return LaneMap(
        title, summary, assumptions, kind, count, _cells_of(costed, facts), "\n".join(filter(None, lines))
    )


def drawing_of(costed: Costed, facts: Facts) -> Iterator[str]:
    cost = costed.cost
    if cost.banking:
        yield from _bank_rows(cost)
    elif cost.lines:
        yield from _line_rows(_cells_of(costed, facts), cost.lines.touched)


def _cells_of(costed: Costed, facts: Facts) -> list[Cell]:
    if costed.cost.banking:
        return _bank_cells(costed.cost)
    return _line_cells(costed, facts) if costed.cost.lines else []


def _bank_cells(cost: Cost) -> list[Cell]:
    assert cost.banking
    size, offsets = cost.piece.size, from_first_lane(cost.addresses)
    cells = []
    for number, group in enumerate(cost.banking.groups):
        words = words_by_bank(cost.addresses, size, cost.banking, group)
        for lane in group:
            if banks := tuple(words_by_bank(cost.addresses, size, cost.banking, [lane])):
                offset, clashes = offsets[lane] or 0, any(len(words[each]) > 1 for each in banks)
                cells.append(Cell(lane, number, offset, banks, clashes, str(offset)))
    return sorted(cells)


def _line_cells(costed: Costed, facts: Facts) -> list[Cell]:
    cost = costed.cost
    assert cost.wave
    texts = offset_texts(costed, cost.wave, facts)
    size, offsets = cost.piece.size, from_first_lane(cost.addresses)
    if costed.access.memory == "private":
        by_lane = private_lines_by_lane(cost.addresses, size, facts.get(layout_of).wave_size, cost.line_size)
        size = BANK_BYTES
    else:
        by_lane = lines_by_lane(cost.addresses, cost.wave.rows, size, cost.line_size)
    users = Counter(line for lines in by_lane for line in lines)
    places = {line: place for place, line in enumerate(sorted(users))}
    return [
        Cell(
            lane,
            0,
            offsets[lane] or 0,
            tuple(places[line] for line in lines),
            is_scattered(costed) and any(2 * users[line] * size < cost.line_size for line in lines),
            texts[lane] or "",
        )
        for lane, lines in enumerate(by_lane)
        if lines
    ]


def _bank_rows(cost: Cost) -> Iterator[str]:
    """A row for each group of lanes, and in it a character for each bank."""
    assert cost.banking
    banks = range(cost.banking.banks)
    groups = [group for group in cost.banking.groups if words_by_bank(cost.addresses, 1, cost.banking, group)]
    names = [lane_ranges([lane in group for lane in range(max(group) + 1)]) for group in groups]
    width = max(map(len, names))
    yield f"  {'bank':{width}}  {''.join(f'{bank:<8}' for bank in banks[::8])}".rstrip()
    for name, group in zip(names, groups, strict=True):
        words = words_by_bank(cost.addresses, cost.piece.size, cost.banking, group)
        counts = [len(words.get(bank, ())) for bank in banks]
        marks = "".join(_MARKS[min(count, len(_MARKS) - 1)] for count in counts)
        degree = f"  {max(counts)}-way" if max(counts) > 1 else ""
        yield f"  {name:{width}}  {marks}{degree}"
    yield "  (. unused, o one word, 2-9 that many words, # ten or more)"


def _line_rows(cells: list[Cell], count: int) -> Iterator[str]:
    last_lane = max((each.lane for each in cells), default=0)
    for column in range(min(count, _MOST_LINES_LISTED)):
        users = {each.lane for each in cells if column in each.columns}
        yield f"  line {column:2}  {lane_ranges([lane in users for lane in range(last_lane + 1)])}"
    if count > _MOST_LINES_LISTED:
        yield f"  and {count - _MOST_LINES_LISTED} more lines"
