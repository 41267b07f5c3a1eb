"""Measures how many deleted barriers and weakened waits `check` finds, with no arguments.

python scripts/weaken_synchronisation.py CORPUS                    the changes that tests/cases lists
python scripts/weaken_synchronisation.py CORPUS rocprim triton-real   each barrier in those folders

In the second form the judge is the result: a deletion is wrong if the waves, run one at a time in either
order, leave other bytes in global memory than the unchanged kernel does, in either of two launches. It shares
nothing with the checkers.
"""

import argparse
import gc
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from wavelens.analysis.author_names import SourceNames
from wavelens.analysis.facts import Facts
from wavelens.analysis.tables import tables_of
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.runs import check_by_running, run_rules, share_of_steps
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.machine.guess import guess_launch
from wavelens.machine.launch import Buffer, Launch, Order
from wavelens.machine.memory.storage import Sparse
from wavelens.machine.program import Program
from wavelens.machine.running import run
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.syntax.parser import Parser
from wavelens.toolchain.triton_cache import with_cached_launch

LISTED = Path(__file__).parent.parent / "tests" / "cases" / "weakened-synchronisation.json"
RULES = [rule for rule in run_rules(all_rules().values()) if rule.severity is Severity.WARNING]
BARRIER = re.compile(r"\s*(tail )?call void @llvm\.amdgcn\.s\.barrier(\.signal)?\(")
PARSER = Parser()
JUDGED_STEPS = 150_000
PATTERN_HALVES = 2 * 4099


class Inputs(NamedTuple):
    integer: int
    least: float
    most: float
    """Buffers hold halves of that size, which make fair floats too. Zeros would hide a race."""


# The second fills a large block, and gives sums that no epsilon swamps.
JUDGED_INPUTS = (Inputs(208, 0.125, 1), Inputs(4096, 1.5, 2.1))


class Change(NamedTuple):
    path: Path
    line: int
    """Counted from 0."""
    deletes: bool = True
    """Otherwise it raises a wait's count by 1."""

    def kernel(self, is_applied: bool = True) -> Facts:
        lines = self.path.read_text().split("\n")
        if is_applied:
            lines[self.line] = "" if self.deletes else raised(lines[self.line])
            # A split barrier goes whole, with the wait that follows its signal.
            if "s.barrier.wait" in lines[self.line + 1] and not lines[self.line]:
                lines[self.line + 1] = ""
        settings = with_cached_launch(Settings(), self.path)[0]
        facts = Analyzer("\n".join(lines), settings, PARSER).facts_at(self.line)
        assert facts
        return facts


def raised(wait: str) -> str:
    return re.sub(r"\(i16 ([0-9]+)\)", lambda found: f"(i16 {int(found[1]) + 1})", wait)


def listed_changes(corpus: Path) -> Iterator[tuple[Change, bool]]:
    for entry in json.loads(LISTED.read_text()):
        (line,) = entry["lines"]
        yield Change(corpus / entry["file"], line - 1, entry["change"] == "delete"), entry["wrong"]


def judged_deletions(folder: Path, pattern: str) -> Iterator[tuple[Change, bool]]:
    for path in sorted([*folder.rglob("*.ll"), *folder.rglob("*.llir")]):
        expected: dict[object, object] = {}
        for number, line in enumerate(path.read_text().split("\n") if pattern in str(path) else ()):
            if BARRIER.match(line):
                change = Change(path, number)
                yield change, changes_the_result(change, expected)


def changes_the_result(change: Change, expected: dict[object, object]) -> bool:
    """`expected` keeps the results of each unchanged kernel."""
    program = Program(change.kernel())
    # The unchanged kernel runs in the same order, since that decides how atomic sums of floats round.
    for inputs, order in product(JUDGED_INPUTS, (Order.FIRST_TO_LAST, Order.LAST_TO_FIRST)):
        launch, name = replace(judged_launch(program.facts, inputs), order=order), program.facts.function.name
        key = name, inputs, order
        if key not in expected:
            expected[key] = result_of(Program(change.kernel(is_applied=False)), launch)
            assert expected[key] or inputs is not JUDGED_INPUTS[0], f"the unchanged @{name} does not end"
        if expected[key] and result_of(program, launch) != expected[key]:
            return True
    return False


def judged_launch(facts: Facts, inputs: Inputs) -> Launch:
    launch, random = guess_launch(facts, integer=inputs.integer), np.random.default_rng(0)
    arguments = list(launch.arguments)
    for argument in facts.function.arguments:
        recorded = facts.get(SourceNames).about(argument).type or ""
        table = facts.get(tables_of).get(argument.index)
        holds_indexes = recorded.startswith(("*i32", "*i64")) or (table and table.bounds_a_loop)
        if isinstance(arguments[argument.index], Buffer) and not holds_indexes:
            halves = random.uniform(inputs.least, inputs.most, PATTERN_HALVES)
            halves *= random.choice([-1, 1], PATTERN_HALVES)
            arguments[argument.index] = Buffer(None, halves.astype(np.float16).tobytes())
    return replace(launch, arguments=tuple(arguments), max_steps=JUDGED_STEPS * launch.wave_count)


def result_of(program: Program, launch: Launch) -> object:
    """None if the run does not get to the end."""
    outcome = finish(run(program, launch))
    storages = {place: region.storage for place, region in outcome.regions.items()}
    written = {place: each.written for place, each in storages.items() if isinstance(each, Sparse)}
    return written if outcome.is_finished else None


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument("folders", nargs="*")
    parser.add_argument("--only", default="", metavar="TEXT", help="in folders, only paths that hold this")
    options = parser.parse_args()
    # Collecting after every few allocations would take most of the time.
    gc.set_threshold(500_000)
    sets = {name: judged_deletions(options.corpus / name, options.only) for name in options.folders}
    for name, changes in (sets or {"listed": listed_changes(options.corpus)}).items():
        tally = Counter[str]()
        for change, is_wrong in changes:
            print(".", end="", file=sys.stderr, flush=True)
            found = finish(check_by_running(change.kernel(), RULES, share_of_steps(1))).found
            kind = "wrong" if is_wrong else "harmless"
            tally.update([kind, *[f"{kind}, reported"] * bool(found)])
            tally["with a fix"] += any(finding.fix for _, finding in found)
            tally["with several findings"] += len(found) > 1
            if bool(found) != is_wrong or len(found) > 1:
                messages = "".join(f"\n    {rule}: {finding.message}" for rule, finding in found)
                print(f"{change.path}:{change.line + 1}: {kind}, {len(found)} findings{messages}", flush=True)
        print(f"{name}: {dict(sorted(tally.items()))}", flush=True)


if __name__ == "__main__":
    main()
