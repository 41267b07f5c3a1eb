"""Which name the cursor is on, and what it stands for."""

from bisect import bisect_left, bisect_right
from operator import attrgetter
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.navigation.bindings import Bindings, written_name
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.module import Definition, Module
from wavelens.ir.sites import LOCAL_ROLES, Reference, Site, sites_reaching
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.segment import Segment
from wavelens.text.span import SegmentSpan, Span

Target = Local | Block | Definition


class Symbol(NamedTuple):
    key: str
    """In canonical spelling, with its sigil. A label's key starts with `%` too."""
    span: Span
    """Of the name under the cursor, in the document."""
    target: Target | None
    """None if it is undefined. The block of a `blockaddress` may be in another function than the cursor."""
    facts: Facts | None
    """Of the function around the cursor."""
    user: Instruction | None
    """The instruction in which the cursor stands."""
    module: Module
    is_local: bool
    """A value or a block, where `%name` could also be a type."""


def symbol_at(analyzer: Analyzer, line: int, column: int) -> Symbol | None:
    """The name at that position, or the one that ends there."""
    segment = analyzer.document.segment_at(line)
    line -= segment.start
    found: Symbol | None = None
    for site in sites_reaching(analyzer.document.outline(segment), line):
        names = [_Name(key, span) for key, span in site.defined_names()]
        names += (_Name(use.key, use.span, use) for use in site.references())
        for name in names:
            if name.span.touches(line, column):
                found = _resolve(analyzer, segment, site, name)
    return found


def function_named(analyzer: Analyzer, module: Module, key: str) -> Function | None:
    """The body of `@name`, if the module has one."""
    for definition in module.definitions(key):
        for facts in analyzer.facts_in(definition.segment):
            if facts.function.header_site == definition.site:
                return facts.function
    return None


class _Name(NamedTuple):
    key: str
    span: SegmentSpan
    use: Reference | None = None
    """None where the name is defined."""


def _resolve(analyzer: Analyzer, segment: Segment, site: Site, name: _Name) -> Symbol:
    module = analyzer.document.module_of(segment)
    facts = next((each for each in analyzer.facts_in(segment) if _covers(each.function, name.span)), None)
    function = facts.function if facts else None
    user = _instruction_at(function, site) if function else None
    key, role = name.key, name.use.role if name.use else None

    def symbol(target: Target | None, is_local: bool) -> Symbol:
        return Symbol(key, name.span.shifted(segment.start), target, facts, user, module, is_local)

    if name.use and role is Role.FOREIGN_BLOCK:
        owner = function_named(analyzer, module, name.use.addressed_function)
        return symbol(owner.blocks_by_name.get(key[1:]) if owner else None, True)
    if function and key[0] == "%" and role in (None, *LOCAL_ROLES):
        local = (
            Bindings(function).owner_of(name.use) if name.use else _defined_at(function, key[1:], name.span)
        )
        # In a statement that does not parse, a type reads as a value.
        may_be_type = site.is_broken and role and (local is None or site == function.header_site)
        if may_be_type and (named_type := module.definition(key)):
            return symbol(named_type, False)
        return symbol(local, True)
    if role is None and site.kind not in (Kind.INSTRUCTION, Kind.LABEL):
        return symbol(Definition.at(segment, site), False)
    is_stray = key[0] == "%" and role is not Role.TYPE and not site.is_broken
    return symbol(None if is_stray else module.definition(key), is_stray)


def _covers(function: Function, span: SegmentSpan) -> bool:
    whole = function.span
    return whole[:2] <= span[:2] < whole[2:]


def _instruction_at(function: Function, site: Site) -> Instruction | None:
    instructions = function.instructions
    first = bisect_left(instructions, site.line, key=attrgetter("line"))
    on_line = instructions[first : bisect_right(instructions, site.line, key=attrgetter("line"))]
    return next((each for each in on_line if each.site == site), None)


def _defined_at(function: Function, name: str, span: SegmentSpan) -> Local | Block | None:
    """A name may be defined twice; each definition stands for itself."""
    again = (each for each in function.redefinitions if written_name(each) == span)
    return next(again, None) or Bindings(function).first_named(name)
