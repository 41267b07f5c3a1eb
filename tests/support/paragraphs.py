"""Takes a fixture apart, so that llc can judge each of its examples alone."""

import re
from pathlib import Path
from typing import NamedTuple

FIXTURES = Path(__file__).parent.parent / "rules/fixtures"


class Example(NamedTuple):
    text: str
    """A whole module."""
    is_marked: bool
    cpu: str

    def compiled(self, llvm, *flags):
        return llc(llvm, self.text, self.cpu, *flags)


def llc(llvm, text, cpu, *flags):
    triple = [] if "target triple" in text else ["-mtriple=amdgcn--"]
    return llvm.run("llc", "-disable-symbolication", f"-mcpu={cpu}", *triple, *flags, "-o", "-", text=text)


def examples(name):
    """Blank lines part the examples. The first paragraph goes before each, unless it is a function."""
    paragraphs = (FIXTURES / f"{name}.ll").read_text(encoding="utf-8").split("\n\n")
    preamble = "" if paragraphs[0].startswith("define") else paragraphs.pop(0)
    found = []
    for paragraph in paragraphs:
        cpu = re.search(r'"target-cpu"="(\w+)"', paragraph)
        found.append(Example(f"{preamble}\n{paragraph}\n", "^" in paragraph, cpu[1] if cpu else "gfx942"))
    return found
