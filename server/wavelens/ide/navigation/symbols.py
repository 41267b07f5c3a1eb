"""Which name the cursor is on, and what it stands for."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter, itemgetter
from typing import NamedTuple

from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.navigation.bindings import Bindings, written_name
from wavelens.ir.function import Block, Function, Reference
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.module import Definition, Module
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Kind, Mention, Role
from wavelens.syntax.splitter import Placed
from wavelens.syntax.statement import Statement
from wavelens.text.span import Span

Target = Local | Block | Definition

_LOCAL_ROLES = (Role.VALUE, Role.DEBUG_VALUE, Role.BLOCK)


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
    statements = analyzer.document.outline(segment).statements
    found: Symbol | None = None
    for placed in _statements_reaching(statements, line - segment.start):
        for name in _names_in(placed):
            span = name.span.shifted(segment.start)
            if span.touches(line, column):
                found = _resolve(analyzer, placed, name, span)
    return found


def function_named(analyzer: Analyzer, module: Module, key: str) -> Function | None:
    """The body of `@name`, if the module has one."""
    for definition in module.definitions(key):
        for facts in analyzer.facts_in(definition.segment):
            if facts.function.header is definition.statement:
                return facts.function
    return None


def owner_of_block(statement: Statement, block: Mention) -> str:
    """The key of the function that a `blockaddress` names."""
    mentions = statement.node.mentions
    return statement.key_of(mentions[mentions.index(block) - 1])


class _Name(NamedTuple):
    key: str
    span: Span
    mention: Mention | None = None
    """None where the name is defined."""


def _statements_reaching(statements: list[Placed], line: int) -> list[Placed]:
    """Those that start on the line, and the one before, which may run onto it."""
    first = bisect_left(statements, line, key=itemgetter(0))
    return statements[max(0, first - 1) : bisect_right(statements, line, key=itemgetter(0))]


def _names_in(placed: Placed) -> Iterator[_Name]:
    line, statement = placed
    node = statement.node
    if node.name:
        key = f"%{statement.name}" if node.kind is Kind.LABEL else statement.key
        yield _Name(key or "", statement.span(node.name, line))
    for parameter in node.parameters:
        if parameter.name and node.kind is Kind.DEFINE:
            key = "%" + canonical(statement.slice(parameter.name)[1:])
            yield _Name(key, statement.span(parameter.name, line))
    for mention in node.mentions:
        yield _Name(statement.key_of(mention), statement.span(mention, line), mention)


def _resolve(analyzer: Analyzer, placed: Placed, name: _Name, span: Span) -> Symbol:
    line, statement = placed
    segment = analyzer.document.segment_at(span.line)
    module = analyzer.document.module_of(segment)
    facts = next((each for each in analyzer.facts_in(segment) if _covers(each.function, name.span)), None)
    function = facts.function if facts else None
    user = _instruction_at(function, placed) if function else None
    key, role = name.key, name.mention.role if name.mention else None

    def symbol(target: Target | None, is_local: bool) -> Symbol:
        return Symbol(key, span, target, facts, user, module, is_local)

    if name.mention and role is Role.FOREIGN_BLOCK:
        owner = function_named(analyzer, module, owner_of_block(statement, name.mention))
        return symbol(owner.blocks_by_name.get(key[1:]) if owner else None, True)
    if function and key[0] == "%" and role in (None, *_LOCAL_ROLES):
        if name.mention:
            local = Bindings(function).owner_of(Reference(line, statement, name.mention))
        else:
            local = _defined_at(function, key[1:], name.span)
        # In a statement that does not parse, a type reads as a value.
        may_be_type = statement.problem and role and (local is None or statement is function.header)
        if may_be_type and (named_type := module.definition(key)):
            return symbol(named_type, False)
        return symbol(local, True)
    if role is None and statement.shape.kind not in (Kind.INSTRUCTION, Kind.LABEL):
        return symbol(Definition(segment, line, statement), False)
    is_stray = key[0] == "%" and role is not Role.TYPE and not statement.problem
    return symbol(None if is_stray else module.definition(key), is_stray)


def _covers(function: Function, span: Span) -> bool:
    whole = function.source.span
    return whole[:2] <= span[:2] < whole[2:]


def _instruction_at(function: Function, placed: Placed) -> Instruction | None:
    line, statement = placed
    instructions = function.instructions
    first = bisect_left(instructions, line, key=attrgetter("line"))
    on_line = instructions[first : bisect_right(instructions, line, key=attrgetter("line"))]
    return next((each for each in on_line if each.statement is statement), None)


def _defined_at(function: Function, name: str, span: Span) -> Local | Block | None:
    """A name may be defined twice; each definition stands for itself."""
    again = (each for each in function.redefinitions if written_name(each) == span)
    return next(again, None) or Bindings(function).first_named(name)
