"""Measures how many of llc's rejections wavelens foresees, on LLVM's CodeGen tests moved to other GPUs.

    python -m scripts.rejections CORPUS [--half tuning|held-out] [--list]

Rules are tuned on one half of the files. The other half gives the figure to report, so do not list it while
tuning. The exit status is 1 if wavelens says of a file that llc compiles that it is invalid or will fail.
"""

import argparse
import re
import sys
from collections import Counter
from pathlib import Path

from scripts.llc_verdicts import DEFAULT_CACHE, AnswerCache, ask_llc
from scripts.rejections.moving import GPUS, moved_tests
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.results import Result
from wavelens.engine.settings import Settings
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.syntax.parser import Parser

_CLAIM_OF_FAILURE = re.compile(r"llc (cannot|fails|rejects|stops|crashes)|rejects this")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--half", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--list", action="store_true", help="name each miss")
    parser.add_argument("--only", default="", metavar="REGEX", help="take only the files with such a name")
    parser.add_argument("--cache", type=Path, default=DEFAULT_CACHE, help="where llc's verdicts are kept")
    parser.add_argument("--llvm-version", type=int, help="tell wavelens which LLVM will read the files")
    options = parser.parse_args()
    answers, ir_parser, counts = AnswerCache(options.cache), Parser(), Counter[str]()
    rules = tuple(
        name for name, rule in all_rules().items() if rule.is_default and rule.severity > Severity.INFO
    )
    for test in moved_tests(options.corpus):
        if test.half != options.half or not re.search(options.only, test.name):
            continue
        counts["files"] += 1
        for gpu in GPUS:
            verdict = ask_llc(test.text, [f"-mcpu={gpu}"], answers)
            if verdict.compiles is None:
                counts["timed out"] += 1
                continue
            results = Analyzer(
                test.text,
                Settings(select=rules, chosen_mcpu=gpu, llvm_version=options.llvm_version),
                ir_parser,
            ).results()
            claims = [each for each in results if claims_failure(each)]
            if verdict.compiles:
                counts.update({"compiled": 1, "false claims": bool(claims)})
                for claim in claims[:1]:
                    print(f"false claim: {test.name} {gpu} line {claim.span.line + 1}: {claim.message}")
            else:
                counts.update({"rejected": 1, "warned of": bool(results), "said to fail": bool(claims)})
                if options.list and not claims:
                    kind = "warned of something else" if results else "missed"
                    print(f"{kind}: {test.name} {gpu}: {_first_error(verdict.complaint)}")
    for name, count in counts.items():
        share = f" ({count / counts['rejected']:.1%})" if name in ("warned of", "said to fail") else ""
        print(f"{name}: {count}{share}")
    return int(counts["false claims"] > 0)


def claims_failure(result: Result) -> bool:
    return result.rule.severity is Severity.ERROR or bool(_CLAIM_OF_FAILURE.search(result.message))


def _first_error(complaint: str) -> str:
    remarks = ("warning", "ignoring", "PLEASE submit", "Stack dump", "Program arguments", "Call Graph")
    lines = (line for line in complaint.splitlines() if not any(each in line for each in remarks))
    return " ".join(list(lines)[:2])[:240]


if __name__ == "__main__":
    sys.exit(main())
