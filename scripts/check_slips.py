"""Plants slips in the FileCheck directives of LLVM's tests, and counts how many get a warning.

    python -m scripts.check_slips CORPUS/llvm-21 [--seed N] [--count N] [--list]

With `--count 0` it lists the warnings on the tests as they are.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random

from scripts.slips import mistyped
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.results import Result
from wavelens.engine.settings import Settings
from wavelens.rules.registry import all_rules
from wavelens.syntax.parser import Parser

_LARGEST_FILE = 15_000
_RULES = tuple(name for name, rule in all_rules().items() if rule.family == "filecheck")
_PARSER = Parser()
# For each kind of slip, the text that it changes and how. PREFIX stands for any prefix of the test.
_SLIPS: dict[str, tuple[str, Callable[[str, Random], str]]] = {
    "misspelt directive": (r"^\s*;+ *PREFIX-(NEXT|SAME|LABEL|DAG|NOT|EMPTY):", mistyped),
    "missing colon": (r"^\s*;+ *PREFIX(?:-(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY))?(:)", lambda *_: ""),
    "unknown prefix": (r"^\s*;+ *(PREFIX)(?:-(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY))?:", mistyped),
    "unused prefix": (r"^; *RUN:.*check-prefix(?:es)?=([\w-]+)", mistyped),
    "undefined variable": (r"^\s*;+ *PREFIX(?:-(?:NEXT|SAME|DAG))?:.*\[\[(\w\w+)\]\]", mistyped),
    "stale label": (r"^\s*;+ *PREFIX-LABEL:.*?\b(FUNCTION)[(:]", mistyped),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tests", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=200, help="for each kind")
    parser.add_argument("--list", action="store_true", help="show each miss")
    options = parser.parse_args()
    if options.count == 0:
        for path in sorted(options.tests.rglob("*.ll")):
            for each in warnings_on(_read(path)):
                print(f"{path}:{each.span.line + 1}: {each.message}")
        return
    found = Counter[str]()
    for kind, line, is_found in outcomes(options.tests, options.seed, options.count):
        found[kind] += is_found
        if options.list and not is_found:
            print(f"missed {kind}: {line}")
    for kind in _SLIPS:
        print(f"{kind}: {found[kind]} of {options.count}")


def outcomes(tests: Path, seed: int, count: int) -> Iterator[tuple[str, str, bool]]:
    """Each slip's kind, its line, and whether that line gets a warning."""
    random, wanted = Random(seed), Counter(dict.fromkeys(_SLIPS, count))
    paths = [path for path in sorted(tests.rglob("*.ll")) if path.stat().st_size < _LARGEST_FILE]
    while +wanted:
        path = random.choice(paths)
        text = _read(path)
        if "FileCheck" not in text or warnings_on(text):
            continue
        for kind in +wanted:
            if planted := _with_slip(text, kind, random):
                mutant, number = planted
                wanted[kind] -= 1
                line = f"{path.name}: {mutant.split(chr(10))[number].strip()[:100]}"
                yield kind, line, any(each.span.line == number for each in warnings_on(mutant))


def warnings_on(text: str) -> list[Result]:
    results = Analyzer(text, Settings(select=_RULES), _PARSER).results()
    return [each for each in results if each.rule.name in _RULES]


def _with_slip(text: str, kind: str, random: Random) -> tuple[str, int] | None:
    """The changed text, and the line of the slip."""
    runs = "\n".join(re.findall(r"RUN:.*FileCheck(.*)", text))
    prefixes = (
        ",".join(re.findall(r"check-prefix(?:es)?[= ]([\w,-]+)", runs)).split(",")
        if "prefix" in runs
        else ["CHECK"]
    )
    functions = re.findall(r"(?m)^define [^@]*@(\w+)\(", text) or ["(?!)"]
    pattern, change = _SLIPS[kind]
    pattern = pattern.replace("PREFIX", f"(?:{'|'.join(prefixes)})").replace("FUNCTION", "|".join(functions))
    places = [found.span(1) for found in re.finditer(pattern.replace(r"\s", r"[ \t]"), text, re.MULTILINE)]
    if not places:
        return None
    start, end = random.choice(places)
    written = change(text[start:end], random)
    written = written.upper() if text[start:end].isupper() else written
    # A slip that gives another word of the test, or a part of the right one, may do no harm.
    if written and (
        re.search(rf"\b{re.escape(written)}\b", text) or (kind == "stale label" and written in text)
    ):
        return None
    return text[:start] + written + text[end:], text.count("\n", 0, start)


def _read(path: Path) -> str:
    return path.read_bytes().decode("utf-8", "surrogateescape")


if __name__ == "__main__":
    main()
