"""`wavelens compare`."""

import sys
from argparse import Namespace
from collections.abc import Iterable

from wavelens.cli.errors import UsageError, complain
from wavelens.cli.files import STDIN
from wavelens.cli.functions import is_chosen, report_syntax_errors
from wavelens.cli.machine_formats import dump_json
from wavelens.cli.options import open_one
from wavelens.cli.terminal import visible
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.comparing import Pair, compare_all, functions_by_name, pairs_between, pairs_within
from wavelens.engine.steps import finish
from wavelens.ide.comparison import lines_of, tally
from wavelens.machine.comparing.results import RUNS, Comparison, Counterexample
from wavelens.syntax.names import spell_name

_DIFFERS, _COULD_NOT_RUN = 1, 2


def run(options: Namespace) -> int:
    paths = options.before, options.after or options.before
    if options.before == options.after == STDIN:
        raise UsageError("only one of the two files can be standard input")
    analyzers = {path: open_one(path, options) for path in dict.fromkeys(paths)}
    for path, analyzer in analyzers.items():
        report_syntax_errors(analyzer, path, "a function that has one cannot run")
    before, after = (analyzers[path] for path in paths)
    comparisons = []
    for pair in _pairs_between(before, after, options) if options.after else _pairs_within(before, options):
        comparisons += finish(compare_all([pair], options.runs or RUNS))
        if options.format == "text":
            print(*map(visible, lines_of(comparisons[-1], paths)), sep="\n", flush=True)
    if options.format == "json":
        sys.stdout.write(dump_json([_as_json(each, paths) for each in comparisons]))
    elif len(comparisons) > 1:
        print(tally(comparisons))
    if any(each.counterexample for each in comparisons):
        return _DIFFERS
    return 0 if all(each.could_run for each in comparisons) else _COULD_NOT_RUN


def _pairs_within(analyzer: Analyzer, options: Namespace) -> Iterable[Pair]:
    pairs = list(pairs_within(analyzer))
    if not pairs:
        raise UsageError(
            f"{options.before} does not define both @src and @tgt; define them, or give two files"
        )
    chosen = [pair for pair in pairs if any(is_chosen(each.function.name, options) for each in pair)]
    if not chosen:
        raise UsageError(f"{options.before} has no pair with @{options.function.removeprefix('@')}")
    return chosen


def _pairs_between(before: Analyzer, after: Analyzer, options: Namespace) -> Iterable[Pair]:
    olds, news = (
        [name for name in functions_by_name(each) if is_chosen(name, options)] for each in (before, after)
    )
    shared = set(olds) & set(news)
    if not shared and len(olds) == len(news) == 1:
        return pairs_between(before, after, [(olds[0], news[0])])
    if not shared:
        what = f"@{options.function.removeprefix('@')}" if options.function else "a function of the same name"
        raise UsageError(f"{options.before} and {options.after} do not both define {what}")
    for path, names in ((options.before, olds), (options.after, news)):
        if alone := [f"@{spell_name(name)}" for name in names if name not in shared]:
            complain(f"not compared, since only {path} defines them: {', '.join(alone)}")
    return pairs_between(before, after, [(name, name) for name in olds if name in shared])


def _as_json(comparison: Comparison, paths: tuple[str, str]) -> dict[str, object]:
    example, obstacle = comparison.counterexample, comparison.obstacle
    return {
        "before": comparison.before,
        "after": comparison.after,
        "verdict": "differs"
        if example
        else "no difference found"
        if comparison.could_run
        else "could not run",
        "mcpu": comparison.mcpu,
        "wave_sizes": comparison.wave_sizes,
        "runs": comparison.runs,
        "unjudged_runs": comparison.unjudged,
        "obstacle": obstacle
        and {
            "reason": obstacle.reason,
            "path": paths[1 if obstacle.is_after else 0],
            "line": _from_one(obstacle.line),
        },
        "counterexample": example and _example_as_json(example),
    }


def _example_as_json(example: Counterexample) -> dict[str, object]:
    difference = example.difference
    return {
        "wave_size": example.wave_size,
        "exec_mask": example.exec_mask and hex(example.exec_mask),
        "workgroup_size": example.workgroup_size,
        "workgroup": example.workgroup,
        "inputs": dict(example.inputs),
        "subject": difference.subject,
        "lane": difference.lane,
        "before": difference.before,
        "after": difference.after,
        "line": _from_one(difference.line),
    }


def _from_one(line: int | None) -> int | None:
    return None if line is None else line + 1
