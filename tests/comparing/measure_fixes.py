"""Applies every safe fix to the corpus, and compares each function that changes with what it was.

python -m tests.comparing.measure_fixes CORPUS [--runs N]
"""

import argparse
from collections import Counter
from pathlib import Path

from tests.comparing.corpus_fixes import comparisons_after_fixes
from wavelens.ide.comparison import report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=8)
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for path in sorted(each for each in options.corpus.rglob("*") if each.suffix in (".ll", ".llir")):
        for comparison in comparisons_after_fixes(path, options.runs):
            if comparison.counterexample:
                counts["differs"] += 1
                print(path, report([comparison]), flush=True)
            elif comparison.could_run:
                counts["no difference"] += 1
            else:
                counts[f"could not run: {comparison.obstacle.reason}"] += 1
    for outcome, count in counts.most_common():
        print(f"{count:5} {outcome}")


if __name__ == "__main__":
    main()
