"""Compares the waterfall warnings with llc's loops, function by function, on a folder of real files.

python -m tests.rules.hazard.measure_corpus FOLDER
"""

import re
import sys
from pathlib import Path

from tests.support.compiling import flags_for, to_object, waterfall_loops
from tests.support.corpus import Corpus
from tests.support.engine import findings
from tests.support.llvm import Llvm

MAY_LOOP = re.compile(r"amdgcn\.[\w.]*(buffer\.|image\.)|addrspace\([79]\)|call [^@\n]*%[\w.]+\(")


def measure(folder):
    functions, looping, warned, files = set(), set(), set(), 0
    for path in sorted(folder.rglob("*.ll")):
        text = Corpus.read(path)
        flags = flags_for(text) if "amdg" in text and MAY_LOOP.search(text) else None
        compiled = flags and to_object(Llvm(), text, *flags)
        if not compiled or compiled.returncode:
            continue
        files += 1
        name, loops = str(path.relative_to(folder)), waterfall_loops(compiled)
        functions |= {(name, function) for function in loops}
        looping |= {(name, function) for function, count in loops.items() if count}
        found = findings(text, "waterfall-loop", mcpu=flags[1].removeprefix("-mcpu="))
        warned |= {(name, result.function) for result in found}
    for label, places in (("false", warned - looping), ("missed", looping - warned)):
        for place in sorted(places):
            print(label, *place)
    right = len(warned & looping)
    print(f"{len(functions)} functions in {files} files: {len(looping)} loop, {len(warned)} get a warning")
    print(f"precision {right / len(warned):.1%}, recall {right / len(looping):.1%}")


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
