"""Small inputs that each state their right result in a header."""

import re
from typing import NamedTuple

from tests.support.engine import analyzer_of


class Case(NamedTuple):
    name: str
    text: str

    @property
    def mcpu(self):
        """The GPU that the header names, or None if the file itself decides."""
        found = re.search(r"^; mcpu: (gfx\w+)", self.text, re.MULTILINE)
        return found and found[1]

    @property
    def marked_lines(self):
        """The lines that end in `; HERE`, counted from 0."""
        return [number for number, line in enumerate(self.text.split("\n")) if line.endswith("; HERE")]

    def analyzer(self, rules=None, **settings):
        return analyzer_of(self.text, rules, mcpu=self.mcpu, **settings)


class Cases:
    def __init__(self, root):
        self.root = root

    def path(self, name):
        return self.root / f"{name}.ll"

    def __getitem__(self, name):
        """By folder and stem, as in `cases["wrong-fix/musttail-copied"]`."""
        return Case(name, self.path(name).read_text())

    def folder(self, folder):
        found = [self[f"{folder}/{path.stem}"] for path in sorted((self.root / folder).glob("*.ll"))]
        assert found, f"no cases in {folder}"
        return found
