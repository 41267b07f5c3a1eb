"""Definitions, references and highlights."""

from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ide.navigation.bindings import Bindings, Owner, written_name
from wavelens.ide.navigation.checks import labelled_function_at, variable_at
from wavelens.ide.navigation.symbols import Symbol, symbol_at
from wavelens.ir.checks.variables import linked_mentions
from wavelens.ir.document import Document
from wavelens.ir.function import Block
from wavelens.ir.module import Definition
from wavelens.ir.search import block_addresses, uses_of_key
from wavelens.syntax.segment import Segment
from wavelens.text.span import SegmentSpan, Span

# Editors ask for highlights at every move of the cursor, and draw only those in view.
_HIGHLIGHTED_LINES_EACH_WAY = 2000


class Occurrence(NamedTuple):
    span: Span
    is_definition: bool = False


def definition_at(analyzer: Analyzer, line: int, column: int) -> Span | None:
    document = analyzer.document
    if mention := variable_at(document, line, column):
        _, definitions = linked_mentions(document.checks.runs, list(document.checks.directives()), mention)
        return max(each.span for each in definitions) if definitions else None
    symbol = symbol_at(analyzer, line, column)
    target = symbol.target if symbol else None
    if target is None:
        return labelled_function_at(document, line, column)
    return target.name_span if isinstance(target, Definition) else _place_of(target)


def references_at(analyzer: Analyzer, line: int, column: int) -> Steps[list[Occurrence]]:
    """In source order, definitions included."""
    symbol = symbol_at(analyzer, line, column)
    if symbol is None:
        return _variable_occurrences(analyzer.document, line, column)
    return (yield from _occurrences(symbol, analyzer.document.segments_of(symbol.module)))


def highlights_at(analyzer: Analyzer, line: int, column: int) -> Steps[list[Occurrence]]:
    """The written occurrences: for a local name those in its function, for any other those nearby."""
    symbol = symbol_at(analyzer, line, column)
    if symbol is None:
        return _variable_occurrences(analyzer.document, line, column)
    document, target = analyzer.document, symbol.target
    if symbol.is_local and target is not None and not isinstance(target, Definition):
        name = written_name(target)
        start = target.function.scope.segment.start
        spans = {symbol.span, *local_uses(target)}
        definitions = {name.shifted(start)} if name else set()
        return [Occurrence(span, span in definitions) for span in sorted(spans | definitions)]
    nearby = document.segments_between(line - _HIGHLIGHTED_LINES_EACH_WAY, line + _HIGHLIGHTED_LINES_EACH_WAY)
    segments = [segment for segment in nearby if document.module_of(segment) is symbol.module]
    return (yield from _occurrences(symbol, segments))


def local_uses(owner: Owner) -> list[Span]:
    """Within its function."""
    start = owner.function.scope.segment.start
    return [use.span.shifted(start) for use in Bindings(owner.function).uses_of(owner)]


def addresses_of(owner: Owner) -> Steps[list[Span]]:
    """Where a block is named from outside the control flow."""
    if not isinstance(owner, Block) or owner.function.blocks_by_name.get(owner.name) is not owner:
        return []
    return [span for span, name in (yield from block_addresses(owner.function)) if name == owner.name]


def implicit_comdat_of(symbol: Symbol) -> Span | None:
    """The bare `comdat` that ties `@name` to `$name`, if the symbol is either."""
    holder = symbol.module.definition(f"@{symbol.key[1:]}") if symbol.key[0] in "@$" else None
    span = holder.site.implicit_comdat if holder else None
    return span.shifted(holder.segment.start) if holder and span else None


def _variable_occurrences(document: Document, line: int, column: int) -> list[Occurrence]:
    """Of a FileCheck variable."""
    mention = variable_at(document, line, column)
    if mention is None:
        return []
    linked, _ = linked_mentions(document.checks.runs, list(document.checks.directives()), mention)
    return sorted(Occurrence(each.span, each.variable.is_definition) for each in linked)


def _place_of(owner: Owner) -> Span:
    """For an implicit number, the start of what has it."""
    span = written_name(owner) or SegmentSpan(*owner.span[:2], *owner.span[:2])
    return span.shifted(owner.function.scope.segment.start)


def _occurrences(symbol: Symbol, segments: list[Segment]) -> Steps[list[Occurrence]]:
    target, definitions = symbol.target, []
    if not symbol.is_local:
        definitions = [each.name_span for each in symbol.module.definitions(symbol.key)]
        uses = yield from uses_of_key(symbol.module.document, symbol.key, segments)
        if symbol.key[0] == "$" and (bare := implicit_comdat_of(symbol)):
            uses.append(bare)
    elif target is not None and not isinstance(target, Definition):
        definitions = [_place_of(target)]
        uses = local_uses(target) + (yield from addresses_of(target))
    else:
        uses = _undefined_uses(symbol)
    return sorted([*(Occurrence(span, True) for span in definitions), *map(Occurrence, uses)])


def _undefined_uses(symbol: Symbol) -> list[Span]:
    function = symbol.facts.function if symbol.facts else None
    uses = function.references_to(symbol.key[1:]) if function else []
    return [use.span.shifted(function.scope.segment.start) for use in uses if function] or [symbol.span]
