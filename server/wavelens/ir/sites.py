"""Statements as places in the text, and the names written in them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from wavelens.syntax.names import BARE_OR_QUOTED, canonical
from wavelens.syntax.nodes import Kind, Mention, Role
from wavelens.syntax.outline import FunctionSource, Outline
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import Type
from wavelens.text.span import SegmentSpan

LOCAL_ROLES = (Role.VALUE, Role.DEBUG_VALUE, Role.BLOCK)


class Site(NamedTuple):
    """One statement of any kind, broken or not, on a line of its segment."""

    line: int
    statement: Statement

    @property
    def kind(self) -> Kind:
        return self.statement.shape.kind

    @property
    def opcode(self) -> str:
        """For a top-level entity, its keyword, such as `constant`."""
        return self.statement.shape.opcode

    @property
    def type(self) -> Type:
        """An instruction's result, a function's signature, a variable's content or a named type's body."""
        return self.statement.shape.type

    @property
    def is_broken(self) -> bool:
        return self.statement.problem is not None

    @property
    def key(self) -> str | None:
        """The name that it defines, with its sigil. A label's has `%`."""
        return f"%{self.statement.name}" if self.kind is Kind.LABEL else self.statement.key

    @property
    def text(self) -> str:
        """Without the blanks and comments around it."""
        return self.statement.slice(self.statement.node)

    @property
    def span(self) -> SegmentSpan:
        return self.statement.span(self.statement.node, self.line)

    @property
    def name_span(self) -> SegmentSpan:
        """Of the name that it defines, or else of all of it."""
        node = self.statement.node
        return self.statement.span(node.name or node, self.line)

    @property
    def position(self) -> tuple[int, int]:
        """Where its text starts, which may be before its indentation."""
        return self.line, self.statement.column

    @property
    def parameter_texts(self) -> list[str]:
        """Of a function, each with its type and attributes."""
        return [self.statement.slice(each) for each in self.statement.node.parameters]

    @property
    def attribute_texts(self) -> list[str]:
        """Of a function, or in an attribute group."""
        return [self.statement.slice(each) for each in self.statement.node.trailing]

    @property
    def implicit_comdat(self) -> SegmentSpan | None:
        """The bare word `comdat`, which names the comdat that is spelled like the function or variable."""
        statement = self.statement
        for node in statement.node.trailing if self.kind in (Kind.DEFINE, Kind.VARIABLE) else ():
            if node.word == "comdat" and statement.slice(node) == "comdat":
                return statement.span(node, self.line)
        return None

    def defined_names(self) -> Iterator[tuple[str, SegmentSpan]]:
        """Its own name and, for a `define`, those of the arguments, each with its sigil."""
        statement = self.statement
        if statement.node.name:
            yield self.key or "", self.name_span
        for parameter in statement.node.parameters if self.kind is Kind.DEFINE else ():
            if name := parameter.name:
                yield "%" + canonical(statement.slice(name)[1:]), statement.span(name, self.line)

    def references(self, *roles: Role) -> list["Reference"]:
        """The names that it uses in those roles, or in any, in source order."""
        line, statement = self
        mentions = statement.node.mentions
        return [Reference(line, statement, each) for each in mentions if not roles or each.role in roles]

    def words(self) -> set[str]:
        """Everything in it that could be a name. This is all that can be said of a broken statement."""
        return set(map(canonical, BARE_OR_QUOTED.findall(self.statement.text)))


class Reference(NamedTuple):
    """One written use of a name."""

    line: int
    statement: Statement
    mention: Mention

    @property
    def name(self) -> str:
        """Without the sigil."""
        return self.statement.name_of(self.mention)

    @property
    def key(self) -> str:
        """With the sigil."""
        return self.statement.key_of(self.mention)

    @property
    def role(self) -> Role:
        return self.mention.role

    @property
    def type(self) -> Type:
        """What a value is used as."""
        return self.mention.type

    @property
    def span(self) -> SegmentSpan:
        return self.statement.span(self.mention, self.line)

    @property
    def site(self) -> Site:
        return Site(self.line, self.statement)

    @property
    def incoming_block(self) -> "Reference | None":
        """For a value in a phi, the label that it is paired with."""
        mentions = self.statement.node.mentions if self.statement.shape.opcode == "phi" else ()
        labels = (each for each in mentions if each.role is Role.BLOCK and each.start > self.mention.start)
        return next((self._replace(mention=each) for each in labels), None)

    @property
    def addressed_function(self) -> str:
        """For the block of a `blockaddress`, the key of its function."""
        mentions = self.statement.node.mentions
        return self.statement.key_of(mentions[mentions.index(self.mention) - 1])


def sites_reaching(outline: Outline, line: int) -> list[Site]:
    """The statements that start on the line, and the one before them, which may run onto it."""
    statements = outline.statements
    first = max(0, bisect_left(statements, line, key=itemgetter(0)) - 1)
    return [Site(*each) for each in statements[first : bisect_right(statements, line, key=itemgetter(0))]]


def top_level_sites(outline: Outline) -> list[Site]:
    """Everything outside function bodies, headers included."""
    return [Site(*each) for each in outline.top_level]


def header_of(source: FunctionSource) -> Site:
    return Site(*source.header)


def labelled_blocks(source: FunctionSource) -> Iterator[tuple[Site, SegmentSpan]]:
    """Each label, with the stretch from it to the next. The function need not be linked for this."""
    body, label = source.body, Kind.LABEL
    labels = [index for index, (_, statement) in enumerate(body) if statement.shape.kind is label]
    for first, stop in zip(labels, [*labels[1:], len(body)], strict=False):
        site = Site(*body[first])
        yield site, site.span.through(Site(*body[stop - 1]).span)
