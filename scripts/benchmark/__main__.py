"""Measures the installed wavelens against opt on the same files, and prints a Markdown table.

python scripts/benchmark --kernel ONE_LARGE_FUNCTION.ll --library MANY_FUNCTIONS.ll
"""

import argparse
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

import editing
import growth
from processes import WAVELENS, Cost, median_cost

Row = tuple[str, str, str, bool]
"""What was measured, the figure, the goal, and whether it was met."""

PRINT = "print<uniformity>"
NATIVE = "function(require<uniformity>,instcombine<no-verify-fixpoint>,amdgpu-uniform-intrinsic-combine)"


def opt_cost(options: argparse.Namespace, passes: str, path: Path) -> Cost:
    target = ["-mtriple=amdgcn-amd-amdhsa", f"-mcpu={options.mcpu}"]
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


def cold(options: argparse.Namespace) -> Iterator[Row]:
    def check(path: Path) -> Cost:
        return median_cost([WAVELENS, "check", "--mcpu", options.mcpu, path], options.runs)

    printed, native = opt_cost(options, PRINT, options.kernel), opt_cost(options, NATIVE, options.library)
    yield relative("Cold `check`, kernel", check(options.kernel).seconds, printed.seconds, "PRINT", 0.25)
    library = check(options.library)
    yield relative("Cold `check`, library", library.seconds, native.seconds, "NATIVE", 6)
    yield relative("Its peak memory", library.mebibytes, native.mebibytes, "NATIVE", 2.5, "MiB")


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


def main() -> None:
    parts = {part.__name__: part for part in (edits, cold, busy, scaling, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernel", type=Path, required=True)
    parser.add_argument("--library", type=Path, required=True)
    parser.add_argument("--mcpu", default="gfx1100")
    parser.add_argument("--opt", default="opt-22")
    parser.add_argument("--runs", type=int, default=5, help="runs of each whole process (default: 5)")
    parser.add_argument("--edits", type=int, default=5000, help="edits for the memory rows (default: 5000)")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    print("| Measure | Result | Goal | Met |\n|---|---|---|---|")
    for name in options.only:
        for what, figure, goal, is_met in parts[name](options):
            print(
                f"| {what} | {figure} | {goal} | {'' if goal == 'none' else 'yes' if is_met else 'no'} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
