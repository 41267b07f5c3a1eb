"""The outcome of comparing two versions of a function, as plain text."""

from collections.abc import Iterator, Sequence

from wavelens.machine.comparing.results import Comparison, Counterexample, Obstacle
from wavelens.syntax.names import spell_name

Paths = tuple[str, str] | None
"""The files of the two versions, where lines should name them."""


def headline(comparisons: Sequence[Comparison]) -> str:
    """One line, on the most important of them."""
    differing = [each for each in comparisons if each.counterexample]
    if differing and (example := differing[0].counterexample):
        difference = example.difference
        change = f"{_subject(example)} was {difference.before}, and is now {difference.after}"
        return f"{_verdict(differing[0])}: {change}"
    return _verdict(comparisons[0]) if len(comparisons) == 1 else tally(comparisons)


def tally(comparisons: Sequence[Comparison]) -> str:
    differing = sum(1 for each in comparisons if each.counterexample)
    stopped = sum(1 for each in comparisons if not each.could_run)
    counts = {
        "with a difference": differing,
        "with none found": len(comparisons) - differing - stopped,
        "could not run": stopped,
    }
    return f"{len(comparisons)} functions: " + ", ".join(f"{n} {what}" for what, n in counts.items() if n)


def report(comparisons: Sequence[Comparison]) -> str:
    return "".join(f"{line}\n" for each in comparisons for line in lines_of(each))


def lines_of(comparison: Comparison, paths: Paths = None) -> Iterator[str]:
    yield _verdict(comparison, paths)
    if example := comparison.counterexample:
        rows = [*_launch(example), *example.inputs]
        width = max(len(name) for name, _ in rows)
        for name, value in rows:
            yield f"  {name:{width}}  {value}"
        difference = example.difference
        yield f"  {_subject(example)}{_place(difference.line, True, paths)}"
        yield f"    before  {difference.before}"
        yield f"    after   {difference.after}"
        if (other := comparison.wave_sizes[0]) != example.wave_size:
            yield f"  none was found in wave{other}"
    elif comparison.could_run and comparison.obstacle:
        yield f"  {_runs(comparison.unjudged)} could not be judged: {_cause(comparison.obstacle, paths)}"
    elif comparison.is_vacuous:
        yield "  all that the first version gave was poison or undefined, which allows anything"


def _verdict(comparison: Comparison, paths: Paths = None) -> str:
    name, example = f"@{spell_name(comparison.after)}", comparison.counterexample
    gpu = comparison.mcpu or "an unknown GPU"
    if example:
        other = "" if comparison.before == comparison.after else f" from @{spell_name(comparison.before)}"
        return f"{name} differs{other} on {gpu}, wave{example.wave_size}"
    if not comparison.could_run:
        assert comparison.obstacle
        return f"{name} could not run: {_cause(comparison.obstacle, paths)}"
    sizes = " and ".join(f"wave{size}" for size in comparison.wave_sizes)
    return f"{name}: looked for a difference on {gpu}, {sizes}: none in {_runs(comparison.runs)}"


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count} runs"


def _subject(example: Counterexample) -> str:
    subject, lane = example.difference.subject, example.difference.lane
    if lane is None:
        return subject
    return f"{subject} in {'work-item' if example.workgroup_size else 'lane'} {lane}"


def _launch(example: Counterexample) -> Iterator[tuple[str, str]]:
    if example.exec_mask is not None:
        count = example.exec_mask.bit_count()
        lanes = "all lanes" if count == example.wave_size else "1 lane" if count == 1 else f"{count} lanes"
        yield "exec mask", f"0x{example.exec_mask:0{example.wave_size // 4}x} ({lanes})"
    if example.workgroup_size:
        yield "work-items", ",".join(map(str, example.workgroup_size))
    if any(example.workgroup):
        yield "work-group", ",".join(map(str, example.workgroup))


def _cause(obstacle: Obstacle, paths: Paths) -> str:
    return obstacle.reason + _place(obstacle.line, obstacle.is_after, paths)


def _place(line: int | None, is_after: bool, paths: Paths) -> str:
    if line is None:
        return ""
    return f" ({paths[1 if is_after else 0]}:{line + 1})" if paths else f" (line {line + 1})"
