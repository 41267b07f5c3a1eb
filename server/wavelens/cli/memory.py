"""`wavelens memory`."""

import sys
from argparse import Namespace
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.costs import Costed, Costs, Totals
from wavelens.analysis.memory.judgement import is_costly
from wavelens.analysis.memory.reasons import assumptions_of, offsets_of, why_unknown
from wavelens.cli.compiled import sources_of
from wavelens.cli.errors import complain
from wavelens.cli.functions import chosen_functions, report_syntax_errors
from wavelens.cli.machine_formats import dump_json, source_as_json
from wavelens.cli.options import open_one
from wavelens.cli.run_flags import execute_from_flags, execute_with_bar, has_launch, request_of
from wavelens.cli.terminal import Style, visible
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.execution import Execution
from wavelens.ide.lanes.figures import shared_use, short_cost, title_of, totals_in_words
from wavelens.ide.lines import document_span
from wavelens.ide.run import summary
from wavelens.ir.debug_info import DebugLines
from wavelens.machine.requests import run_comment_lines
from wavelens.toolchain.sources import SourceLine

_COULD_NOT_RUN = 2


class _Row(NamedTuple):
    """Plain data, so that the functions of a large library need not all stay in memory."""

    rank: tuple[float, ...]
    line: int
    function: str
    source: SourceLine | None
    access: str
    cost: str
    totals: Totals | None
    """In a run."""
    assumptions: list[str]
    data: dict[str, object]


class _Listing:
    def __init__(self, analyzer: Analyzer, path: str) -> None:
        self.executions: list[Execution] = []
        self._sources = sources_of(path, analyzer.settings)
        self._debug_lines = DebugLines(analyzer.document)
        self._by_function: dict[Hashable, list[_Row]] = {}

    def add_run(self, execution: Execution) -> None:
        self.executions.append(execution)
        for facts in execution.costs:
            self._by_function[_key_of(facts)] = self._rows_of(facts, list(summary.guesses(execution)))

    def add_without_run(self, facts: Facts) -> None:
        """Unless a run has called it."""
        if _key_of(facts) not in self._by_function:
            self._by_function[_key_of(facts)] = self._rows_of(facts, [])

    def rows(self) -> list[_Row]:
        """Worst first."""
        rows = (row for each in self._by_function.values() for row in each)
        return sorted(rows, key=lambda row: row.rank, reverse=True)

    def _rows_of(self, facts: Facts, guesses: list[str]) -> list[_Row]:
        rows = []
        for costed in facts.get(Costs).all:
            line = document_span(costed.access.instruction).line
            source = self._sources.own_line(self._debug_lines.frames_at(line))
            rows.append(_row(costed, facts, line + 1, source, guesses))
        return rows


def run(options: Namespace) -> int:
    analyzer = open_one(options.path, options)
    listing = _Listing(analyzer, options.path)
    if has_launch(options):
        listing.add_run(execute_from_flags(analyzer, options))
    else:
        for facts in (each for each in chosen_functions(analyzer, options) if each.target.is_amdgpu):
            if run_comment_lines(facts):
                listing.add_run(execute_with_bar(analyzer, facts, request_of(facts, options), options.path))
            else:
                listing.add_without_run(facts)
    rows = listing.rows()
    if options.format == "json":
        sys.stdout.write(dump_json([row.data for row in rows], flat_depth=2))
    else:
        print("\n".join(_report(rows, listing.executions, Style(sys.stdout))))
    sys.stdout.flush()
    for execution in listing.executions:
        if execution.has_failed:
            complain(f"{options.path}: {summary.ending(execution)[0]} The figures end there")
            return _COULD_NOT_RUN
    return report_syntax_errors(analyzer, options.path, "what does not parse is left out")


def _key_of(facts: Facts) -> Hashable:
    """A dump has many functions of one name."""
    return facts.function.scope.segment.start, facts.function.name


def _row(costed: Costed, facts: Facts, line: int, source: SourceLine | None, guesses: list[str]) -> _Row:
    access, cost = costed.access, costed.cost
    conflicts, lines = cost.conflicts, cost.lines
    why = facts.get(SourceNames).in_message(why_unknown(costed, facts))
    assumptions = [*(each.removesuffix(".") for each in guesses), *assumptions_of(costed, facts)]
    totals = costed.observed.totals if costed.observed else None
    data: dict[str, object] = {
        "function": facts.function.name,
        "line": line,
        "source": source_as_json(source),
        "kind": access.operation.kind,
        "space": access.operation.space,
        "bytes": access.size,
        "machine_bytes": costed.machine.pieces[0].size,
        "offsets": offsets_of(costed),
        "conflict_degree": cost.degrees.published,
        "conflict_degree_range": [cost.degrees.least, cost.degrees.most] if conflicts else None,
        "extra_cycles": conflicts.extra_cycles if conflicts and not why else None,
        "cache_lines": lines.touched if lines else None,
        "fewest_cache_lines": lines.fewest if lines else None,
        "run": totals and _totals_as_json(totals),
        "assumptions": assumptions,
        "unknown_because": why or None,
    }
    depth = facts.get(Cycles).depth_of(access.instruction.block)
    waste = cost.degrees.least if conflicts else lines.waste if lines else 0
    if totals:
        rank: tuple[float, ...] = is_costly(costed, facts), totals.waste, waste
    else:
        rank = is_costly(costed, facts) and depth > 0, waste, depth
    title = f"{title_of(costed)}, in a loop" if depth else title_of(costed)
    words = "; ".join(filter(None, (short_cost(costed), shared_use(costed, facts)))) or f"unknown: {why}"
    if totals and not totals.executions:
        words = "not run"
    return _Row(rank, line, facts.function.name, source, title, words, totals, assumptions, data)


def _totals_as_json(totals: Totals) -> dict[str, int | None]:
    return {
        "executions": totals.executions,
        "extra_cycles": totals.extra_cycles,
        "cache_lines": totals.lines or None,
        "fewest_cache_lines": totals.fewest_lines or None,
    }


def _report(rows: list[_Row], executions: list[Execution], style: Style) -> Iterator[str]:
    yield from _table(_folded(rows), style) if rows else ["No loads, stores or atomics."]
    if endings := [summary.ending(each)[0] for each in executions if not each.has_failed]:
        yield ""
        yield from map(visible, endings)
    if assumptions := dict.fromkeys(each for row in rows for each in row.assumptions):
        yield "\nAssumed for some of them:"
        yield from (f"  {visible(each)}." for each in assumptions)


def _folded(rows: Iterable[_Row]) -> list[list[_Row]]:
    """The copies that unrolling made of one place in the source, where they cost the same."""
    copies: dict[Hashable, list[_Row]] = {}
    for row in rows:
        copies.setdefault((row.function, row.source or row.line, row.access, row.cost), []).append(row)
    return list(copies.values())


def _table(folded: list[list[_Row]], style: Style) -> Iterator[str]:
    """It leaves out the columns that would say nothing. A source line is quoted under its first row."""
    has_several_functions = len({copies[0].function for copies in folded}) > 1
    cells = [_cells_of(copies, has_several_functions) for copies in folded]
    names = [name for name in cells[0] if any(each[name] for each in cells)]
    widths = {name: max(len(name), *(len(each[name]) for each in cells)) for name in names}

    def aligned(row: dict[str, str]) -> str:
        parts = (row[name].rjust(widths[name]) if name in ("line", "copies") else row[name] for name in names)
        return "  ".join(part.ljust(widths[name]) for name, part in zip(names, parts, strict=True)).rstrip()

    yield style.paint("strong", aligned(dict(zip(names, names, strict=True))))
    quoted = set()
    for (first, *_), row in zip(folded, cells, strict=True):
        yield aligned(row)
        if first.source and first.source.text and (first.source.path, first.source.line) not in quoted:
            quoted.add((first.source.path, first.source.line))
            yield style.paint("gutter", f"{'':{widths['line']}}  | {visible(first.source.text)}")


def _cells_of(copies: list[_Row], has_several_functions: bool) -> dict[str, str]:
    first = copies[0]
    totals = [each.totals for each in copies if each.totals]
    cells = {
        "line": str(min(each.line for each in copies)),
        "function": f"@{first.function}" if has_several_functions else "",
        "source": first.source.label if first.source else "",
        "copies": str(len(copies)) if len(copies) > 1 else "",
        "access": first.access,
        "cost per wave": first.cost,
        "in the whole run": totals_in_words(sum(totals[1:], totals[0])) if totals else "",
    }
    return {name: visible(text) for name, text in cells.items()}
