"""Measures `wavelens compare` on LLVM's InstCombine tests: false differences, and mutations that it misses.

    python -m tests.comparing.measure_instcombine CORPUS [--mcpu GPU] [--runs N] [--mutations N]

A mutation counts as changing a result if the comparison, a search with 16 times the runs, or the wave model
shows so. The others are listed, so that they can be read.
"""

import argparse
import difflib
import random
from collections import Counter
from pathlib import Path

from tests.comparing.instcombine import FOLDER, File, mutated, optimised
from tests.support.compiling import by_name
from tests.support.corpus import Corpus
from tests.support.llvm import Llvm
from tests.wave_model import StepLimit, Unsupported, assert_same_lanes
from wavelens.amdgpu.processors import PROCESSORS
from wavelens.ide.comparison import report
from wavelens.machine.comparing.results import RUNS

_LONGER = 16


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--mcpu", default="gfx950")
    parser.add_argument("--runs", type=int, default=RUNS)
    parser.add_argument("--mutations", type=int, help="measure that many mutations instead")
    parser.add_argument("--seed", type=int, default=0)
    options, llvm = parser.parse_args(), Llvm()
    paths = sorted((options.corpus / FOLDER).glob("*.ll"))
    files = [optimised(path.name, Corpus.read(path), options.mcpu, llvm) for path in paths]
    if options.mutations:
        counts = _mutations(files, options.mutations, options.runs, random.Random(options.seed))
    else:
        counts = _outputs(files, options.runs)
    for outcome, count in counts.most_common():
        print(f"{count:5} {outcome}")


def _outputs(files: list[File], runs: int) -> Counter[str]:
    counts: Counter[str] = Counter()
    for file in files:
        for comparison in file.compare(runs=runs):
            if comparison.counterexample:
                fault = file.fault_in(comparison.before)
                counts[f"differs: {fault or 'UNEXPLAINED'}"] += 1
                if fault is None:
                    print(file.name, report([comparison]), flush=True)
            elif comparison.could_run:
                counts["no difference"] += 1
            else:
                counts[f"could not run: {comparison.obstacle.reason}"] += 1
    return counts


def _mutations(files: list[File], count: int, runs: int, rng: random.Random) -> Counter[str]:
    functions = [(file, name) for file in files for name in by_name(file.after)]
    counts: Counter[str] = Counter()
    while counts.total() < count:
        whole, name = rng.choice(functions)
        file = whole.cut_to(name)
        mutant = mutated(file.after, rng)
        if mutant is None or Llvm().complaint(mutant) or file.fault_in(name):
            continue
        [comparison] = file.compare([name], mutant, runs=runs)
        if not comparison.could_run:
            continue
        if comparison.counterexample:
            counts["caught"] += 1
            continue
        is_missed = file.compare([name], mutant, runs=_LONGER * runs)[0].counterexample or _differs(
            file, mutant
        )
        outcome = "MISSED" if is_missed else "no change seen"
        counts[outcome] += 1
        changes = difflib.unified_diff(file.after.splitlines(), mutant.splitlines(), n=0, lineterm="")
        print(f"{outcome}: {file.name} @{name}", *list(changes)[3:], sep="\n", flush=True)
    return counts


def _differs(file: File, mutant: str) -> bool:
    """By the wave model, where it knows the operations."""
    try:
        assert_same_lanes(file.before, mutant, PROCESSORS[file.cpu].default_wave_size)
    except AssertionError as error:
        return "vacuous" not in str(error)
    except (Unsupported, StepLimit):
        pass
    return False


if __name__ == "__main__":
    main()
