"""Moves one of LLVM's CodeGen tests to another GPU."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

GPUS = ("gfx90a", "gfx942", "gfx1100", "gfx1201")

_COMMENT_LINE = re.compile(r"^[ \t]*;.*", re.MULTILINE)
_PINNED_GPU = re.compile(r'"target-cpu"\s*=\s*"[^"]*"')
_OWN_TRIPLE = re.compile(r'^\s*target triple\s*=\s*"([^"]*)"', re.MULTILINE)
_RUN_TRIPLE = re.compile(r"RUN:.*-m(?:triple|arch)[= ](amdgcn[\w.-]*)")
# These are not one module, or not IR until a RUN line has rewritten them.
_TEMPLATE = re.compile(r"RUN:.*\b(?:split-file|sed|%python)\b")


class MovedTest(NamedTuple):
    name: str
    text: str
    """The test with a triple, and with nothing that names a GPU."""

    @property
    def half(self) -> str:
        """Decided by the name alone, so that no result can move a file from one half to the other."""
        return "held-out" if hashlib.sha256(Path(self.name).name.encode()).digest()[0] % 2 else "tuning"


def moved_tests(corpus: Path) -> Iterator[MovedTest]:
    folder = corpus / "llvm-21/CodeGen/AMDGPU"
    for path in sorted(folder.rglob("*.ll")):
        if text := move(path.read_text(encoding="utf-8", errors="surrogateescape")):
            yield MovedTest(str(path.relative_to(folder)), text)


def move(test: str) -> str | None:
    """None for a test of the R600 backend, and for a template."""
    own = _OWN_TRIPLE.search(test)
    triple = own or _RUN_TRIPLE.search(test)
    if triple is None or not triple[1].startswith("amdgcn") or _TEMPLATE.search(test):
        return None
    # An attribute group may not be empty, so another string takes the place of the GPU's name.
    text = _PINNED_GPU.sub('"moved"', _COMMENT_LINE.sub("", test))
    return text if own else f'target triple = "{triple[1]}"\n{text}'
