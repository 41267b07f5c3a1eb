"""Measures how many one-word slips get an error, with llvm-as-22 as the judge.

    python -m scripts.slips CORPUS [--seed N] [--count N] [--list]

It takes a folder of the corpus, a file in it that llvm-as accepts, a line of code, and one word of that line,
each at random, and makes one slip there. The exit status is 1 if a slip that llvm-as accepts gets an error.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Settings
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity
from wavelens.syntax.lexing import Token, tokens_in
from wavelens.syntax.parser import Parser

_LARGEST_FILE = 60_000
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_SIBLINGS = [
    group.split()
    for group in (
        "i1 i8 i16 i32 i64 half bfloat float double ptr void",
        "add sub mul udiv sdiv urem and or xor shl lshr ashr fadd fsub fmul fdiv",
        "trunc zext sext bitcast fpext fptrunc sitofp uitofp fptoui ptrtoint inttoptr addrspacecast",
        "unordered monotonic acquire release acq_rel seq_cst",
        "nsw nuw exact disjoint nneg inbounds samesign fast nnan contract volatile atomic",
        "eq ne ult slt ugt sgt oeq olt une uno",
        "noundef nonnull noalias inreg zeroext signext readonly writeonly immarg nounwind convergent",
        "internal private external weak linkonce_odr hidden protected dso_local unnamed_addr",
        "amdgpu_kernel amdgpu_ps amdgpu_cs amdgpu_gfx fastcc",
        "true false null poison undef zeroinitializer",
        "none read write readwrite",
    )
]
_NUMBERS = ["0", "1", "3", "7", "12", "64", "100", "-1", "0.1", "1.0"]
_MARKS = ("mark", "other", "string")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=2000)
    parser.add_argument("--list", action="store_true", help="show each miss")
    options = parser.parse_args()
    counts = outcomes(options.corpus, options.seed, options.count, options.list)
    rejected = counts["caught"] + counts["missed"]
    share = counts["caught"] / rejected
    print(f"llvm-as rejects {rejected}, of which {counts['caught']} ({share:.1%}) get an error")
    print(f"it accepts {options.count - rejected}, of which {counts['false']} get one")
    return 1 if counts["false"] else 0


def outcomes(corpus: Path, seed: int, count: int, lists_misses: bool) -> Counter[str]:
    """Those that llvm-as rejects are `caught` or `missed`, and the others `accepted` or `false`."""
    random, counts, ir_parser = Random(seed), Counter[str](), Parser()
    folders = [files for folder in sorted(corpus.iterdir()) if (files := _files_in(folder))]
    # The square root keeps LLVM's many tests from drowning out the front ends.
    weights = [len(files) ** 0.5 for files in folders]
    rules = tuple(name for name, rule in all_rules().items() if rule.severity is Severity.ERROR)
    while counts.total() < count:
        path = random.choice(random.choices(folders, weights)[0])
        if not (text := _valid_text(path)):
            continue
        mutant, line = with_slip(text, random)
        complaint = complaint_of(mutant)
        errors = Analyzer(mutant, Settings(select=rules), ir_parser).results()
        outcome = ("caught" if errors else "missed") if complaint else ("false" if errors else "accepted")
        counts[outcome] += 1
        if outcome == "false" or (outcome == "missed" and lists_misses):
            print(
                f"{outcome}: {path.name}: {line.strip()[:200]}\n    {complaint or errors[0].message}",
                flush=True,
            )
    return counts


def with_slip(text: str, random: Random) -> tuple[str, str]:
    """The text with one word mistyped, swapped for one of its kind, dropped or doubled; and that line."""
    lines = text.splitlines(keepends=True)
    while True:
        number = random.randrange(len(lines))
        line = lines[number]
        words = [each for each in tokens_in(line, 0, len(line)) if each.kind not in _MARKS]
        if words and (written := _slip_for(word := random.choice(words), random)) != word.text:
            lines[number] = line[: word.start] + written + line[word.start + len(word.text) :]
            return "".join(lines), lines[number]


def complaint_of(text: str) -> str | None:
    result = subprocess.run(
        ["llvm-as-22", "-disable-output", "-disable-symbolication"],
        input=text.encode("utf-8", "surrogateescape"),
        capture_output=True,
    )
    lines = result.stderr.decode(errors="replace").splitlines() or ["it crashed"]
    return lines[1 if "does not verify" in lines[0] else 0][:200] if result.returncode else None


def _slip_for(word: Token, random: Random) -> str:
    text, chance = word.text, random.random()
    if chance < 0.1:
        return ""
    if chance < 0.13:
        return f"{text} {text}"
    if word.kind == "number":
        return random.choice(_NUMBERS)
    siblings = next((group for group in _SIBLINGS if text in group), None)
    if siblings and chance < 0.6:
        return random.choice(siblings)
    if re.fullmatch(r"[%@!#][0-9]{1,9}", text):
        return f"{text[0]}{max(0, int(text[1:]) + random.choice((-1, 1, 10)))}"
    return mistyped(text, random)


def mistyped(text: str, random: Random) -> str:
    """With a character dropped, doubled, changed or swapped with the next. A sigil stays."""
    at = random.randrange(0 if text[0].isalpha() or len(text) == 1 else 1, len(text))
    before, here, after = text[:at], text[at], text[at + 1 :]
    typos = ["", here * 2, random.choice(_LETTERS)]
    return random.choice([*(before + typo + after for typo in typos), before + after[:1] + here + after[1:]])


def _files_in(folder: Path) -> list[Path]:
    found = (path for path in sorted(folder.rglob("*")) if path.suffix in (".ll", ".llir"))
    return [path for path in found if path.stat().st_size < _LARGEST_FILE]


@cache
def _valid_text(path: Path) -> str | None:
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    has_code = any(line.strip()[:1] not in ("", ";") for line in text.splitlines())
    return text if has_code and complaint_of(text) is None else None


if __name__ == "__main__":
    sys.exit(main())
