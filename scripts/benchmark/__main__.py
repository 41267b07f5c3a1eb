"""Measures the installed wavelens against opt on the same files, and prints a Markdown table.

python scripts/benchmark --kernel A.ll --large-kernel B.ll --library C.ll --small-library D.ll
"""

import argparse
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import builds
import checking_by_running
import editing
import growth
import odd_inputs
import running
import slow_shapes
from processes import WAVELENS, Cost, median_cost

Row = tuple[str, str, str, bool]
"""What was measured, the figure, the goal, and whether it was met."""

PRINT = "print<uniformity>"
NATIVE = "function(require<uniformity>,instcombine<no-verify-fixpoint>,amdgpu-uniform-intrinsic-combine)"
FILES_NEEDED = {
    "edits": ("kernel", "library"),
    "keys": ("large_kernel", "library"),
    "cold": ("kernel", "library"),
    "busy": ("library",),
    "slow": ("kernel",),
    "memory": ("kernel", "library"),
    "sources": ("source",),
    "targets": ("small_library",),
}


def opt_cost(options: argparse.Namespace, passes: str, path: Path, mcpu: str | None = None) -> Cost:
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={mcpu or options.mcpu}"]
    return median_cost([options.opt, "-disable-output", *target, f"-passes={passes}", path], options.runs)


def relative(what: str, ours: float, theirs: float, baseline: str, goal: float, unit: str = "ms") -> Row:
    scale = 1000 if unit == "ms" else 1
    figure = f"{ours * scale:,.0f} {unit}, {ours / theirs:.2g} × {baseline} ({theirs * scale:,.0f} {unit})"
    return what, figure, f"≤ {goal} ×", ours <= goal * theirs


def edits(options: argparse.Namespace) -> Iterator[Row]:
    for name, path, goal in (("kernel", options.kernel, 1), ("library", options.library, 0.05)):
        native = opt_cost(options, NATIVE, path).seconds
        latency = statistics.median(editing.edit_latencies(path, options.mcpu))
        yield relative(f"Edit to diagnostics, {name}", latency, native, "NATIVE", goal)


def keys(options: argparse.Namespace) -> Iterator[Row]:
    path, mcpu = options.large_kernel, options.large_mcpu
    native = opt_cost(options, NATIVE, path, mcpu).seconds
    lag = statistics.median(editing.lags_after_bursts(path, mcpu))
    yield relative("Large kernel: the last of 20 keys to its diagnostics", lag, native, "NATIVE", 1.5)
    methods = ["semanticTokens/full", "inlayHint", "codeLens"]
    latency = statistics.median(editing.latencies_of_a_key(path, mcpu, methods))
    yield relative(
        "Large kernel: a key to diagnostics, tokens, hints and lenses", latency, native, "NATIVE", 3
    )
    native = opt_cost(options, NATIVE, options.library).seconds
    methods = ["inlayHint", "codeLens", "foldingRange", "documentSymbol"]
    latency = statistics.median(editing.latencies_of_a_key(options.library, options.mcpu, methods))
    what = "Library: a key to diagnostics, hints, lenses, folding and symbols"
    yield relative(what, latency, native, "NATIVE", 0.5)


def targets(options: argparse.Namespace) -> Iterator[Row]:
    early, late = editing.memory_over_targets(options.small_library, options.mcpu, (6, 30))
    yield relative(
        "Memory after 30 changes of the GPU, small library", late, early, "that after 6", 1.1, "MiB"
    )
    for kind, what in (
        ("comment", "edits of `mcpu=`"),
        ("triple", "edits of the triple"),
        ("all", "regenerations"),
    ):
        early, late = editing.memory_over_rewrites(options.small_library, options.mcpu, kind, (3, 30))
        yield relative(f"The same after 30 {what}", late, early, "that after 3", 1.1, "MiB")


def odd(options: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        diff, fix = odd_inputs.diff_and_fix(Path(folder), options.runs)
        what = f"`--diff` on a dump of {odd_inputs.DUMPED_MODULES} modules"
        yield relative(what, diff.seconds, fix.seconds, "`--fix`", 1.5)
        cost, size = odd_inputs.embedded_binary(Path(folder), options.runs)
        what = f"`check` on a {odd_inputs.CONSTANT_MEGABYTES} MB string of escapes"
        yield what, f"{cost.seconds * 1000:,.0f} ms", "≤ 2 s", cost.seconds <= 2
        yield relative("Its peak memory", cost.mebibytes, size, "its size", 5, "MiB")


def cold(options: argparse.Namespace) -> Iterator[Row]:
    def check(path: Path, *launcher: str) -> Cost:
        return median_cost(
            [*launcher, WAVELENS, "check", "--no-cache", "--mcpu", options.mcpu, path], options.runs
        )

    printed, native = opt_cost(options, PRINT, options.kernel), opt_cost(options, NATIVE, options.library)
    for what, cost, goal in checking_by_running.cold_checks(options.kernel, options.mcpu, options.runs):
        yield relative(what, cost.seconds, printed.seconds, "PRINT", goal)
    library = check(options.library)
    yield relative("Cold `check`, library", library.seconds, native.seconds, "NATIVE", 6)
    yield relative(
        "Its peak memory, for each worker", library.mebibytes, native.mebibytes, "NATIVE", 2.5, "MiB"
    )
    alone = check(options.library, "taskset", "--cpu-list", "0")
    yield relative("The same on one core", alone.seconds, native.seconds, "NATIVE", 6)
    yield relative("Its peak memory", alone.mebibytes, native.mebibytes, "NATIVE", 2.5, "MiB")


def busy(options: argparse.Namespace) -> Iterator[Row]:
    first, latencies = editing.latencies_while_busy(options.library, options.mcpu)
    for name, seconds in latencies.items():
        p95 = statistics.quantiles(seconds, n=20)[-1] if len(seconds) > 1 else seconds[0]
        figure = f"p95 {p95 * 1000:.0f} ms, slowest {max(seconds) * 1000:.0f} ms, of {len(seconds)}"
        yield f"{name} while the library is analysed", figure, "p95 ≤ 50 ms", p95 <= 0.05
    yield "Opening the library, to the first hover", f"{first * 1000:,.0f} ms", "none", True


def scaling(options: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for name, size, time_ratio, memory_ratio in growth.tenfold_ratios(Path(folder), options.runs):
            figure = f"{time_ratio:.1f} × the time, {memory_ratio:.1f} × the memory"
            yield f"{size:,} to {10 * size:,} {name}", figure, "≤ 12 ×", max(time_ratio, memory_ratio) <= 12


def memory(options: argparse.Namespace) -> Iterator[Row]:
    for name, path in (("kernel", options.kernel), ("library", options.library)):
        idle, early, late, closed = editing.memory_over_edits(path, options.mcpu, options.edits)
        figure = f"{early:.0f} MiB, then {late:.0f} MiB"
        yield (
            f"Memory after {options.edits // 10:,} and {options.edits:,} edits, {name}",
            figure,
            "flat",
            late <= 1.1 * early,
        )
        figure = f"{closed:.0f} MiB; {idle:.0f} MiB before opening it"
        yield (
            f"Memory after closing the {name}",
            figure,
            "released",
            closed - idle <= max(10, (late - idle) / 2),
        )


def sources(options: argparse.Namespace) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        taken = builds.with_many_builds(options.source, options.builds, Path(folder), options.runs)
    many = f"{options.builds:,} builds"
    for what, seconds in (("`kernels`", taken.kernels), ("A source file's first lens", taken.first_lens)):
        yield f"{what}, {many}", f"{seconds:.2f} s", "≤ 2 s", seconds <= 2
    yield relative(
        f"A repeated `check`, {many}", taken.repeated_check, taken.first_check, "the first", 0.1, "s"
    )


def slow(options: argparse.Namespace) -> Iterator[Row]:
    return slow_shapes.rows(options)


def runs(_: argparse.Namespace) -> Iterator[Row]:
    for name, ours, theirs in running.times():
        yield relative(f"A work-group of {name}, all checkers on", ours, theirs, "Triton's interpreter", 1.5)


def main() -> None:
    in_order = (edits, keys, cold, busy, runs, sources, scaling, slow, odd, memory, targets)
    parts = {part.__name__: part for part in in_order}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernel", type=Path, help="one large function")
    parser.add_argument("--large-kernel", type=Path, help="a larger one, for the part `keys`")
    parser.add_argument("--library", type=Path, help="many functions")
    parser.add_argument("--small-library", type=Path, help="fewer, for the part `targets`")
    parser.add_argument("--source", type=Path, help="a Triton file, beside the folders of its builds")
    parser.add_argument("--builds", type=int, default=1000, help="for the part `sources` (default: 1000)")
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--large-mcpu", default="gfx1250", help="the GPU of the large kernel")
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--runs", type=int, default=5, help="runs of each whole process (default: 5)")
    parser.add_argument("--edits", type=int, default=5000, help="edits for the memory rows (default: 5000)")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in list(options.only):
        if missing := [each for each in FILES_NEEDED.get(name, ()) if getattr(options, each) is None]:
            print(f"left out `{name}`, which needs --{missing[0].replace('_', '-')}", file=sys.stderr)
            options.only.remove(name)
    print("| Measure | Result | Goal |\n|---|---|---|")
    for name in options.only:
        for what, figure, goal, is_met in parts[name](options):
            print(f"| {what} | {figure} | {goal} |", flush=True)
            if not is_met:
                print(f"missed: {what}", file=sys.stderr)


if __name__ == "__main__":
    main()
