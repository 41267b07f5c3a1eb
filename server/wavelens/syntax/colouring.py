"""Colours one statement, or the comments between statements, by their text alone."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.syntax.filecheck.patterns import blocks_in
from wavelens.syntax.lexing import TOKEN, Word, kind_of_word
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.statement import Statement
from wavelens.syntax.token_runs import Token
from wavelens.text.buffer import split_lines, without_end


class Colour(IntEnum):
    """Each is named after its semantic token type."""

    KEYWORD = 0
    TYPE = auto()
    STRUCT = auto()
    """A named type."""
    NUMBER = auto()
    STRING = auto()
    """Also a `{{...}}` or `[[...]]` of FileCheck's, apart from its variables."""
    COMMENT = auto()
    MACRO = auto()
    """The prefix of a RUN, CHECK or `wavelens:` comment."""
    LABEL = auto()
    VARIABLE = auto()
    PARAMETER = auto()
    FUNCTION = auto()
    NAMESPACE = auto()
    """A comdat."""
    MODIFIER = auto()
    """An attribute, flag, predicate, linkage or calling convention."""
    DECORATOR = auto()
    """Metadata, or an attribute group."""
    PROPERTY = auto()
    """A field of a metadata node."""
    ENUM_MEMBER = auto()
    """A constant such as `poison` or `DW_TAG_member`."""


MODIFIERS = ("divergent", "declaration", "static")
DIVERGENT, DECLARATION, STATIC = (1 << index for index in range(len(MODIFIERS)))


class Coloured(NamedTuple):
    rows: list[list[Token]]
    """One for each line."""
    values: list[tuple[int, int, str]]
    """The row, the place in it and the name of each token that may be a local value."""


_BY_KIND = {
    "string": Colour.STRING,
    "number": Colour.NUMBER,
    "metadata": Colour.DECORATOR,
    "group": Colour.DECORATOR,
    "record": Colour.KEYWORD,
    "comdat": Colour.NAMESPACE,
    "comment": Colour.COMMENT,
}
_BY_WORD = {
    Word.TYPE: Colour.TYPE,
    Word.CONSTANT: Colour.ENUM_MEMBER,
    Word.KEYWORD: Colour.KEYWORD,
    Word.ATTRIBUTE: Colour.MODIFIER,
}
_BY_ROLE = {
    Role.VALUE: Colour.VARIABLE,
    Role.DEBUG_VALUE: Colour.VARIABLE,
    Role.BLOCK: Colour.LABEL,
    Role.FOREIGN_BLOCK: Colour.LABEL,
    Role.TYPE: Colour.STRUCT,
}
_ENUMERATOR = re.compile("[A-Z]")
_PREFIX = re.compile(
    r";+[ \t]*+((?:[A-Z][-A-Z_0-9]++|[-\w]+-(?:NEXT|SAME|LABEL|DAG|NOT|EMPTY|COUNT-[0-9]+)|wavelens)"
    r"(?:\{LITERAL\})?:)"
)


def colour_statement(statement: Statement) -> Coloured:
    text, is_label = statement.text, statement.shape.kind is Kind.LABEL
    is_define = statement.shape.kind is Kind.DEFINE
    defined = statement.offset(statement.node.name.start) if statement.node.name else -1
    local_colours = _local_colours(statement)
    tokens: list[Token] = []
    names: dict[int, str] = {}
    for match in TOKEN.finditer(text):
        kind = match.lastgroup or ""
        if kind == "mark" or kind == "other":
            continue
        start, end = match.span(kind)
        modifiers = DECLARATION if start == defined else 0
        if kind == "word":
            colour = _colour_of_word(match[kind])
        elif kind == "local":
            colour = next(local_colours, Colour.VARIABLE) if end - start > 1 else Colour.VARIABLE
            if colour is Colour.PARAMETER:
                modifiers = DECLARATION
            if end - start > 1 and (colour is Colour.VARIABLE or (colour is Colour.PARAMETER and is_define)):
                names[len(tokens)] = canonical(text[start + 1 : end])
        elif kind == "global" and text.startswith("(", end):
            colour = Colour.FUNCTION
        elif kind == "global":
            colour, modifiers = Colour.VARIABLE, modifiers | STATIC
        elif kind == "label":
            colour = Colour.LABEL if is_label else Colour.PROPERTY
        elif kind == "comment":
            tokens += _comment_tokens(text, start, end)
            continue
        else:
            colour = _BY_KIND[kind]
        tokens.append((start, end - start, colour, modifiers))
    return _in_rows(text, statement.column, tokens, names)


def colour_comments(line: str, start: int, end: int, is_inside: bool) -> tuple[list[Token], bool]:
    """For a part of a line that holds no statement. Also says whether a `/* */` comment is still open."""
    tokens: list[Token] = []
    if is_inside:
        close = line.find("*/", start, end)
        stop = end if close < 0 else close + 2
        tokens += [(start, stop - start, Colour.COMMENT, 0)] * (stop > start)
        start, is_inside = stop, close < 0
    for match in TOKEN.finditer(line, start, end):
        if comment := match["comment"]:
            tokens += _comment_tokens(line, *match.span("comment"))
            is_inside = comment[0] == "/" and not comment[2:].endswith("*/")
    return tokens, is_inside


@bounded_cache(4096)
def _colour_of_word(word: str) -> Colour:
    return Colour.ENUM_MEMBER if _ENUMERATOR.match(word) else _BY_WORD[kind_of_word(word)]


def _local_colours(statement: Statement) -> Iterator[Colour]:
    """For each `%name`, in source order."""
    node = statement.node
    placed = [(each.start, _BY_ROLE[each.role]) for each in node.mentions if each.role in _BY_ROLE]
    placed += ((each.name.start, Colour.PARAMETER) for each in node.parameters if each.name)
    if node.name and statement.text.startswith("%", statement.offset(node.name.start)):
        placed.append((node.name.start, Colour.STRUCT if node.kind is Kind.TYPE else Colour.VARIABLE))
    return (colour for _, colour in sorted(placed))


def _comment_tokens(text: str, start: int, end: int) -> list[Token]:
    prefix = _PREFIX.match(text, start, end)
    if prefix is None:
        return [(start, end - start, Colour.COMMENT, 0)]
    # Where each colour starts. It lasts until the next one does.
    changes = [
        (start, Colour.COMMENT, 0),
        (prefix.start(1), Colour.MACRO, 0),
        (prefix.end(), Colour.COMMENT, 0),
    ]
    for block in () if prefix[1].endswith("}:") else blocks_in(text, prefix.end(), end):
        changes.append((block.start, Colour.STRING, 0))
        for variable in sorted(block.variables, key=lambda each: each.start):
            modifiers = DECLARATION if variable.is_definition else 0
            changes += ((variable.start, Colour.VARIABLE, modifiers), (variable.end, Colour.STRING, 0))
        changes.append((block.end, Colour.COMMENT, 0))
    stops = [*(change[0] for change in changes[1:]), end]
    return [
        (begin, stop - begin, colour, modifiers)
        for (begin, colour, modifiers), stop in zip(changes, stops, strict=True)
        if stop > begin
    ]


def _in_rows(text: str, column: int, tokens: list[Token], names: dict[int, str]) -> Coloured:
    """Turns offsets into columns, and cuts the tokens that span lines."""
    lines = split_lines(without_end(text))
    if len(lines) == 1 and not column and (not tokens or sum(tokens[-1][:2]) <= len(lines[0])):
        return Coloured([tokens], [(0, index, name) for index, name in names.items()])
    coloured = Coloured([[] for _ in lines], [])
    row = line_start = 0
    for index, (start, length, colour, modifiers) in enumerate(tokens):
        end = start + length
        while row < len(lines):
            first, stop = max(start, line_start), min(end, line_start + len(without_end(lines[row])))
            if first < stop:
                if index in names:
                    coloured.values.append((row, len(coloured.rows[row]), names[index]))
                indent = 0 if row else column
                coloured.rows[row].append((first - line_start + indent, stop - first, colour, modifiers))
            if end <= line_start + len(lines[row]):
                break
            line_start += len(lines[row])
            row += 1
    return coloured
