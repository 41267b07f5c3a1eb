"""Runs every kernel in some folders on guessed arguments, and counts how the runs end.

python scripts/guessed_runs.py FOLDER...
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import Convention, launch_of
from wavelens.cli.files import ir_files_in
from wavelens.cli.options import open_one
from wavelens.engine.steps import finish
from wavelens.machine.arguments import open_launch
from wavelens.machine.endings import Ending
from wavelens.machine.program import Program
from wavelens.machine.requests import Request
from wavelens.machine.running import run

_EXAMPLES = 3


def kernels_in(path: str) -> Iterator[Facts]:
    """Those that use no image operation. A file that names no GPU has it in its own name."""
    cpu = re.search(r"gfx\w+", path)
    analyzer = open_one(path, argparse.Namespace(mcpu=cpu and cpu[0]))
    for segment in analyzer.document.segments:
        for facts in analyzer.facts_in(segment):
            uses_images = any("image" in (call.callee_name or "") for call in facts.function.calls)
            if launch_of(facts).convention is Convention.KERNEL and not uses_images:
                yield facts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+")
    endings: Counter[Ending] = Counter()
    causes: dict[str, list[str]] = defaultdict(list)
    started = time.process_time()
    for path in (path for folder in parser.parse_args().folders for path in ir_files_in(folder, [])):
        for facts in kernels_in(path):
            outcome = finish(run(Program(facts), open_launch(facts, Request())))
            endings[outcome.ending] += 1
            if not outcome.is_finished:
                causes[outcome.reason].append(f"{Path(*Path(path).parts[-2:])} @{facts.function.name}")
    for ending, count in endings.most_common():
        print(f"{count:5}  {count / endings.total():6.1%}  {ending.name.lower().replace('_', ' ')}")
    for reason, kernels in sorted(causes.items(), key=lambda item: -len(item[1])):
        print(f"\n{len(kernels):5}  {reason}", *kernels[:_EXAMPLES], sep="\n       ")
    print(f"\n{endings.total()} kernels in {time.process_time() - started:.0f} s of CPU time")


if __name__ == "__main__":
    main()
