"""Works out what belongs at the cursor. It reads tokens, since a half-typed statement does not parse."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from wavelens.ir.document import Document
from wavelens.ir.sites import sites_reaching
from wavelens.syntax.lexing import TOKEN, Word, kind_of_word, terminal_of
from wavelens.syntax.nodes import Kind
from wavelens.text.buffer import without_end
from wavelens.text.span import Span

# A statement can be a table of megabytes, where nobody types.
_LONGEST_STATEMENT = 20_000
_OPENERS, _CLOSERS = frozenset("([{<"), frozenset(")]}>")
_COMPLETED_KINDS = ("local", "global", "group", "word", "label")
_CALLS = ("call", "invoke", "callbr")
_TYPE_FIRST = ("load", "getelementptr", "alloca", "phi", *_CALLS)


class Lexeme(NamedTuple):
    kind: str
    text: str


class Bracket(NamedTuple):
    """An open bracket and what has been written in it, split at its own commas."""

    opener: str
    pieces: list[list[Lexeme]]


class Slot(Enum):
    STATEMENT = auto()
    OPCODE = auto()
    PREDICATE = auto()
    TYPE = auto()
    OPERAND = auto()
    """A type, and then a value of it."""
    VALUE = auto()
    CALLEE = auto()
    LABEL = auto()
    OTHER = auto()


class Context(NamedTuple):
    brackets: list[Bracket]
    """From the statement itself inwards. The word at the cursor is not in them."""
    typed: str
    """That word, up to the cursor."""
    span: Span
    """Of what has been typed, and the rest of the word."""

    @property
    def opcode(self) -> str:
        words = (each.text for each in self.brackets[0].pieces[0] if each.kind == "word")
        return next((word for word in words if terminal_of(word) != "TAIL"), "")

    @property
    def call(self) -> tuple[str, int] | None:
        """The callee as written, and which of its arguments the cursor is in."""
        statement = self.brackets[0].pieces[-1]
        if self.opcode in _CALLS and len(self.brackets) > 1 and self.brackets[1].opener == "(":
            callee = statement[-2] if len(statement) > 1 else None
            if callee and callee.kind == "global" and len(callee.text) > 1:
                return callee.text, len(self.brackets[1].pieces) - 1
        return None

    @property
    def addressed_function(self) -> str | None:
        """The first operand of the `blockaddress` whose second is being written."""
        pieces = self.brackets[-1].pieces
        outer = self.brackets[-2].pieces[-1] if len(self.brackets) > 1 else []
        is_inside = [each.text for each in outer[-2:]] == ["blockaddress", "("] and len(pieces) == 2
        return pieces[0][0].text if is_inside and pieces[0] else None

    def slot(self) -> tuple[Slot, str | None]:
        """What belongs here, and the type that a value must have, without spaces, if that is known."""
        opener, pieces = self.brackets[-1]
        piece, opcode, first = pieces[-1], self.opcode, _operation(self.brackets[0].pieces[0])
        is_first = not opener and len(pieces) == 1
        if is_first and not opcode:
            is_named = len(first) < len(piece) and piece[0].kind == "local"
            return Slot.OPCODE if first or is_named else Slot.OTHER if piece else Slot.STATEMENT, None
        if (piece and piece[-1].text == "label") or self.addressed_function:
            return Slot.LABEL, None
        if opcode == "phi" and opener == "[" and len(self.brackets) == 2 and (type := _split_type(first)[0]):
            return Slot.OTHER if piece else Slot.LABEL if len(pieces) > 1 else Slot.VALUE, type
        terminal = terminal_of(opcode)
        if terminal in ("BINARY", "COMPARE") and not opener and len(pieces) > 1:
            return Slot.OTHER if piece or len(pieces) > 2 else Slot.VALUE, _split_type(first)[0]
        if terminal == "COMPARE" and is_first and first[-1].text == opcode:
            return Slot.PREDICATE, None
        if piece and piece[-1].text in ("to", "x", "type"):
            return Slot.TYPE, None
        type, rest = _split_type(first if is_first else piece)
        is_type_alone = (is_first and opcode in _TYPE_FIRST) or opcode in ("define", "declare", "type")
        if type is None:
            return Slot.TYPE if is_type_alone else Slot.OPERAND, None
        if _holds_value(rest):
            return Slot.OTHER, None
        if is_type_alone:
            return Slot.CALLEE if opcode in _CALLS else Slot.OTHER, type
        return Slot.VALUE, type


def context_at(document: Document, line: int, column: int) -> Context | None:
    """None in a comment or a string."""
    text = document.buffer.line(line)
    column = min(column, len(text))
    above, start = _statement_start(document, line, column)
    if len(above) + column - start > _LONGEST_STATEMENT:
        return None
    before = above + text[start:column]
    matches = [match for match in TOKEN.finditer(before) if match[match.lastgroup or 0].strip()]
    lexemes = [Lexeme(match.lastgroup or "", match[match.lastgroup or 0]) for match in matches]
    typed, end = "", column
    if lexemes and matches[-1].end() == len(before):
        kind, last = lexemes[-1]
        is_closed = last[1:].endswith("*/") and last[0] == "/" if kind == "comment" else last.count('"') == 2
        if (kind in ("comment", "string") and not is_closed) or len(last) > column:
            return None
        if kind in _COMPLETED_KINDS:
            typed = lexemes.pop().text
            whole = TOKEN.match(text, column - len(typed))
            end = whole.end() if whole and whole[0].count('"') % 2 == 0 else column
        elif kind in ("number", "metadata", "record", "comdat"):
            typed = lexemes.pop().text
    return Context(_nest(lexemes), typed, Span(line, column - len(typed), line, max(column, end)))


def _statement_start(document: Document, line: int, column: int) -> tuple[str, int]:
    """The statement's text on the lines above, and the column at which it starts on this one."""
    segment = document.segment_at(line)
    line -= segment.start
    sites = sites_reaching(document.outline(segment), line)
    if sites and sites[-1].line == line:
        begun = [each for each in sites if each.line == line and each.position[1] <= column]
        if not begun:
            return "", 0
        is_past_label = begun[-1].kind is Kind.LABEL and begun[-1].span.end_column <= column
        return "", begun[-1].span.end_column if is_past_label else begun[-1].position[1]
    if not sites:
        return "", 0
    site = sites[-1]
    if line > site.span.end_line + site.is_broken or len(site.text) > _LONGEST_STATEMENT:
        return "", 0
    above = "".join(segment.lines[site.line : line])[site.position[1] :]
    lexemes = [Lexeme("mark", match["mark"]) for match in TOKEN.finditer(above) if match["mark"]]
    is_open = len(_nest(lexemes)) > 1 and not without_end(above).rstrip().endswith("{")
    return (above, 0) if is_open or not site.is_broken else ("", 0)


def _nest(lexemes: Sequence[Lexeme]) -> list[Bracket]:
    """The brackets that are still open. One that has been closed becomes a single lexeme."""
    brackets = [Bracket("", [[]])]
    for lexeme in lexemes:
        text = lexeme.text
        if text == ",":
            brackets[-1].pieces.append([])
        elif text in _CLOSERS and len(brackets) > 1:
            content = ",".join("".join(each.text for each in piece) for piece in brackets.pop().pieces)
            piece = brackets[-1].pieces[-1]
            piece[-1] = Lexeme("bracket", piece[-1].text + content + text)
        elif lexeme.kind != "comment":
            brackets[-1].pieces[-1].append(lexeme)
            if text in _OPENERS:
                brackets.append(Bracket(text, [[]]))
    return brackets


def _operation(piece: list[Lexeme]) -> list[Lexeme]:
    """Without the name that the statement defines."""
    return piece[2:] if len(piece) > 1 and piece[1].text == "=" else piece


def _split_type(piece: list[Lexeme]) -> tuple[str | None, list[Lexeme]]:
    """The first type in a piece, and what follows it."""
    for index, (kind, text) in enumerate(piece):
        is_word = kind == "word" and kind_of_word(text) is Word.TYPE and text != "metadata"
        if is_word or kind == "local" or (kind == "bracket" and text[0] != "("):
            rest = piece[index + 1 :]
            if len(rest) > 1 and rest[0].text == "addrspace":
                return f"{text}addrspace{rest[1].text}".removesuffix("addrspace(0)"), rest[2:]
            return text, rest
    return None, []


def _holds_value(rest: list[Lexeme]) -> bool:
    """As opposed to attributes alone, such as `noundef align 4`."""
    return any(
        kind in ("local", "global")
        or (kind == "word" and kind_of_word(text) is not Word.ATTRIBUTE)
        or (kind == "bracket" and text[0] != "(")
        or (kind == "number" and not (index and rest[index - 1].text == "align"))
        for index, (kind, text) in enumerate(rest)
    )
