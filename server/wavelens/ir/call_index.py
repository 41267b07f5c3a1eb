"""Finds the segments that define or name a function, without parsing the rest of the module."""

from collections.abc import Iterable
from operator import attrgetter

from wavelens.ir.function import Function
from wavelens.ir.module import Module
from wavelens.syntax.names import GLOBAL_NAME, canonical
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.segment import Segment


class CallIndex:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._naming: dict[str, set[Segment]] | None = None
        """By global name, the segments whose text holds it, even in a comment. Built on first use."""
        self._kinds: dict[Segment, dict[str, set[Kind]]] = {}

    def defining(self, name: str) -> Segment | None:
        found = self._module.definition(f"@{name}")
        return found.segment if found and found.statement.shape.kind is Kind.DEFINE else None

    def using(self, name: str) -> list[Segment] | None:
        """The segments with a function body that names it, in source order. None if anything else does."""
        if self._naming is None:
            self._naming = {}
            self.update((), self._module.document.segments_of(self._module))
        found = []
        for segment in sorted(self._naming.get(name, ()), key=attrgetter("start")):
            kinds = self._kinds_naming(segment).get(name, set())
            if kinds - {Kind.INSTRUCTION}:
                return None
            if kinds:
                found.append(segment)
        return found

    def update(self, removed: Iterable[Segment], added: Iterable[Segment]) -> set[str]:
        """Follows an edit, and returns the names whose users may have changed."""
        touched: set[str] = set()
        if self._naming is None:
            return touched
        for segment in removed:
            self._kinds.pop(segment, None)
            for name in _globals_named_in(segment):
                touched.add(name)
                naming = self._naming.get(name, set())
                naming.discard(segment)
                if not naming:
                    self._naming.pop(name, None)
        for segment in added:
            if self._module.document.module_of(segment) is self._module:
                for name in _globals_named_in(segment):
                    touched.add(name)
                    self._naming.setdefault(name, set()).add(segment)
        return touched

    def _kinds_naming(self, segment: Segment) -> dict[str, set[Kind]]:
        """By global, the kinds of statement that name it. A kernel is asked about each of its helpers."""
        if segment not in self._kinds:
            kinds = self._kinds[segment] = {}
            for _, statement in self._module.document.outline(segment).statements:
                for mention in statement.shape.module_mentions:
                    if mention.role is Role.GLOBAL:
                        kinds.setdefault(statement.name_of(mention), set()).add(statement.shape.kind)
        return self._kinds[segment]


def times_named(function: Function, name: str) -> int:
    """How often the body names a global. If that is more often than it calls it, it takes its address."""
    return sum(
        mention.role is Role.GLOBAL and each.statement.name_of(mention) == name
        for each in function.instructions
        for mention in each.statement.shape.module_mentions
    )


def _globals_named_in(segment: Segment) -> set[str]:
    return {canonical(name) for name in GLOBAL_NAME.findall("".join(segment.lines))}
