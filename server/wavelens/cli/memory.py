"""`wavelens memory`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.memory.costs import Costed, Costs
from wavelens.analysis.memory.judgement import is_costly
from wavelens.analysis.memory.reasons import assumptions_of, offsets_of, why_unknown
from wavelens.cli.functions import chosen_functions, report_syntax_errors
from wavelens.cli.machine_formats import dump_json
from wavelens.cli.options import open_one
from wavelens.cli.terminal import Style, visible
from wavelens.ide.lanes.figures import short_cost, title_of
from wavelens.ide.lines import document_span


class _Row(NamedTuple):
    """Plain data, so that the functions of a large library need not all stay in memory."""

    rank: tuple[bool, float, int]
    data: dict[str, object]
    assumptions: list[str]
    cells: tuple[str, str, str, str]


def run(options: Namespace) -> int:
    analyzer = open_one(options.path, options)
    functions = (facts for facts in chosen_functions(analyzer, options) if facts.target.is_amdgpu)
    rows = [_row(each, facts) for facts in functions for each in facts.get(Costs).all]
    rows.sort(key=lambda row: row.rank, reverse=True)
    if options.format == "json":
        sys.stdout.write(dump_json([row.data for row in rows], flat_depth=2))
    else:
        print("\n".join(_table(rows, Style(sys.stdout))) if rows else "No loads, stores or atomics.")
    return report_syntax_errors(analyzer, options.path, "what does not parse is left out")


def _row(costed: Costed, facts: Facts) -> _Row:
    access, cost, piece = costed.access, costed.cost, costed.machine.pieces[0]
    conflicts, lines = cost.conflicts, cost.lines
    line, why = document_span(access.instruction).line + 1, why_unknown(costed, facts)
    depth = facts.get(Cycles).depth_of(access.instruction.block)
    assumptions = assumptions_of(costed, facts)
    data: dict[str, object] = {
        "function": facts.function.name,
        "line": line,
        "kind": access.operation.kind,
        "space": access.operation.space,
        "bytes": access.size,
        "machine_bytes": piece.size,
        "offsets": offsets_of(costed),
        "conflict_degree": cost.degrees.published,
        "extra_cycles": conflicts.extra_cycles if conflicts and not why else None,
        "cache_lines": lines.touched if lines else None,
        "fewest_cache_lines": lines.fewest if lines else None,
        "assumptions": assumptions,
        "unknown_because": why or None,
    }
    waste = conflicts.degree if conflicts else lines.touched / lines.fewest if lines else 0
    words = short_cost(costed) or f"unknown: {why}"
    cells = str(line), f"@{facts.function.name}", title_of(costed) + ", in a loop" * bool(depth), words
    is_reported = is_costly(costed, facts)
    return _Row((is_reported and depth > 0, waste, depth), data, assumptions, cells)


def _table(rows: list[_Row], style: Style) -> Iterator[str]:
    header = "line", "function", "access", "cost per wave"
    cells = [header, *(tuple(map(visible, row.cells)) for row in rows)]
    widths = [max(len(each[column]) for each in cells) for column in range(3)]
    for each in cells:
        text = f"{each[0]:>{widths[0]}}  {each[1]:{widths[1]}}  {each[2]:{widths[2]}}  {each[3]}"
        yield style.paint("strong", text) if each is header else text
    if assumptions := dict.fromkeys(each for row in rows for each in row.assumptions):
        yield "\nAssumed for some of them:"
        yield from (f"  {each}." for each in assumptions)
