"""Which definition each use of a FileCheck variable means. That may differ from run to run."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavelens.ir.checks.index import label_key, variable_key
from wavelens.ir.scope import Scope
from wavelens.syntax.filecheck.directives import Directive
from wavelens.syntax.filecheck.patterns import Variable
from wavelens.syntax.filecheck.runs import CheckRun
from wavelens.text.span import Span


class Mention(NamedTuple):
    line: int
    variable: Variable

    @property
    def span(self) -> Span:
        return Span(self.line, self.variable.start, self.line, self.variable.end)


class Undefined(NamedTuple):
    use: Mention
    run: CheckRun
    is_out_of_scope: bool
    """It is defined above, but a label has made FileCheck forget it."""


class Environment:
    """The variables of one run, as its directives are read from the top."""

    def __init__(self, run: CheckRun) -> None:
        self.run = run
        self.definitions: dict[str, Mention] = {}
        self.forgotten: set[str] = set()
        self.has_forgotten = False

    def read(self, directives: Iterable[tuple[int, Directive]]) -> None:
        for _ in self.uses(directives):
            pass

    def uses(self, directives: Iterable[tuple[int, Directive]]) -> Iterator[tuple[Mention, Mention | None]]:
        """Each use, with its definition if that is among the directives."""
        for line, directive in directives:
            if directive.prefix not in self.run.prefixes:
                continue
            if directive.is_label and self.run.scopes_variables:
                self.has_forgotten = True
                for name in [name for name in self.definitions if not is_global(name)]:
                    self.forgotten.add(name)
                    del self.definitions[name]
            for variable in directive.variables:
                if variable.is_definition:
                    self.definitions[variable.name] = Mention(line, variable)
                else:
                    yield Mention(line, variable), self.definitions.get(variable.name)


def is_global(name: str) -> bool:
    return name.startswith("$")


def undefined_uses(scope: Scope) -> list[Undefined]:
    """In a segment: for each name the first use, with the first run in which it has no definition."""
    index = scope.module.document.checks
    directives = [
        each for each in index.of(scope.segment).directives if each[1].variables or each[1].is_label
    ]
    found: dict[str, Undefined] = {}
    for run in (run for run in index.runs if run.is_judged):
        environment = Environment(run)
        for use, definition in environment.uses(directives):
            name = use.variable.name
            if definition or name in found:
                continue
            is_defined, is_in_scope = _from_above(name, run, scope)
            if not is_in_scope or (environment.has_forgotten and not is_global(name)):
                found[name] = Undefined(use, run, is_defined or name in environment.forgotten)
    return list(found.values())


def _from_above(name: str, run: CheckRun, scope: Scope) -> tuple[bool, bool]:
    """Whether a variable is defined above the segment, and whether it is still known where that starts."""
    index = scope.module.document.checks
    definitions = [variable_key(prefix, name) for prefix in run.prefixes]
    labels = [label_key(prefix) for prefix in run.prefixes if run.scopes_variables and not is_global(name)]
    scope.consulted.update(definitions, labels)
    holders = {
        key: each for key in (*definitions, *labels) if (each := index.nearest_above(key, scope.segment))
    }
    if not holders:
        return name in run.variables, name in run.variables
    nearest = max(holders.values(), key=lambda segment: segment.start)
    last = next(key for key in reversed(index.of(nearest).bindings) if key in holders)
    return name in run.variables or any(key in holders for key in definitions), last in definitions


def linked_mentions(
    runs: Iterable[CheckRun], directives: list[tuple[int, Directive]], start: Mention
) -> tuple[set[Mention], list[Mention]]:
    """All that must keep the same name as this mention, and the definitions that it means itself.

    Where `SI:` and `VI:` each define a variable that `GCN:` uses, the three are linked.
    """
    name = start.variable.name
    relevant = [
        (line, directive)
        for line, directive in directives
        if directive.is_label or any(each.name == name for each in directive.variables)
    ]
    neighbours: dict[Mention, list[Mention]] = {}
    for run in runs:
        for use, definition in Environment(run).uses(relevant):
            if definition and use.variable.name == name:
                neighbours.setdefault(use, []).append(definition)
                neighbours.setdefault(definition, []).append(use)
    linked, pending = {start}, [start]
    while pending:
        fresh = set(neighbours.get(pending.pop(), ())) - linked
        linked |= fresh
        pending += fresh
    return linked, [start] if start.variable.is_definition else neighbours.get(start, [])
