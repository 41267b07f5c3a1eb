"""What the dump of one function takes from the module that was dumped before it.

Names mean the same in both. Numbers need not: LLVM numbers attribute groups and metadata afresh at each
dump, so a pass that changes one function shifts those of the next. A number is therefore matched by what it
is attached to. If the module has `define void @f() #1` and the dump `define void @f() #2`, #2 stands for #1.
"""

from bisect import bisect_left
from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from wavelens.syntax.numbering import REFERENCE, without_local_names
from wavelens.syntax.outline import FunctionSource

if TYPE_CHECKING:
    from wavelens.ir.module import Definition, Module


class Lineage:
    """A whole module, and the dumps of its functions that follow it."""

    def __init__(self, whole: "Module") -> None:
        self.whole = whole
        self._dumps: dict[str, list[Module]] = {}
        self._anchors: dict[str, dict[Hashable, set[str]]] = {}

    def add(self, dump: "Module") -> None:
        for key in dump.possible_keys():
            self._dumps.setdefault(key, []).append(dump)

    def latest(self, key: str, before: "Module") -> "Definition | None":
        """The newest definition of a name above that dump."""
        dumps = self._dumps.get(key, [])
        earlier = bisect_left(dumps, before.start, key=lambda dump: dump.start)
        return (dumps[earlier - 1] if earlier else self.whole).definition(key)

    def anchors_of(self, function: str) -> dict[Hashable, set[str]]:
        """The numbers that the whole module's version of the function uses, by what they are attached to."""
        if function not in self._anchors:
            anchors = self._anchors[function] = {}
            defined = self.whole.definition(f"@{function}")
            sources = self.whole.document.outline(defined.segment).functions if defined else []
            for source in (each for each in sources if each.name == function):
                for anchor, key in _references(source):
                    anchors.setdefault(anchor, set()).add(key)
        return self._anchors[function]


class Inheritance:
    def __init__(self, lineage: Lineage, dump: "Module") -> None:
        self.lineage = lineage
        self._dump = dump

    def definition(self, key: str) -> "Definition | None":
        if not (key[0] in "!#" and key[1:].isdigit()):
            return self.lineage.latest(key, self._dump)
        found = self.lineage.whole.definition(self._renumbered[key]) if key in self._renumbered else None
        # The numbers inside a node, as in debug information, would be taken for the dump's own.
        return None if found is None or found.statement.shape.module_mentions else found

    @cached_property
    def _renumbered(self) -> dict[str, str]:
        document = self._dump.document
        renumbered: dict[str, str] = {}
        for segment in document.segments_of(self._dump):
            for source in document.outline(segment).functions:
                anchors = self.lineage.anchors_of(source.name or "")
                for anchor, key in _references(source):
                    if len(candidates := anchors.get(anchor, ())) == 1:
                        renumbered.setdefault(key, *candidates)
        return renumbered


def _references(source: FunctionSource) -> Iterator[tuple[Hashable, str]]:
    """Each number in the function, once for each way to recognise its place in another dump."""
    for found in REFERENCE.finditer(source.header[1].text):
        yield ("header", found["kind"]), found["node"] or found["group"]
    for _, statement in source.body:
        for found in REFERENCE.finditer(statement.text):
            key = found["node"] or found["group"]
            if statement.name and not statement.name.isdigit():
                yield (statement.name, statement.shape.opcode, found["kind"]), key
            yield (without_local_names(statement.text), found["kind"]), key
