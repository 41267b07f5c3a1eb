"""Reads the inside of `!DILocation(...)` and its like, which the grammar only balances."""

from collections.abc import Iterator, Sequence

from wavelens.ir.slips import debug_fields as known
from wavelens.ir.slips.slip import Slip, Topic, unknown_word
from wavelens.ir.slips.vocabulary import all_words, words_of
from wavelens.syntax.lexing import Token, Word, kind_of_word, tokens_in
from wavelens.syntax.nodes import Kind
from wavelens.syntax.statement import Statement

_RECORD_OPERANDS = {
    "#dbg_value": 4,
    "#dbg_declare": 4,
    "#dbg_declare_value": 4,
    "#dbg_assign": 7,
    "#dbg_label": 2,
}


def debug_slips(statement: Statement) -> Iterator[Slip]:
    node = statement.node
    if node.kind is Kind.DEBUG_RECORD:
        start, wanted = statement.offset(node.start), _RECORD_OPERANDS.get(node.opcode)
        if wanted is None:
            yield unknown_word(
                Topic.METADATA, start, node.opcode, frozenset(_RECORD_OPERANDS), "a debug record"
            )
        elif len(node.operands) != wanted:
            message = f"`{node.opcode}` takes {wanted} operands, not {len(node.operands)}"
            yield Slip(Topic.METADATA, *statement.offsets(node), message)
    for each in node.debug_nodes:
        first, name, *rest = tokens = tokens_in(statement.text, *statement.offsets(each))
        is_distinct = first.text == "distinct"
        name, inside = (name, rest[1:-1]) if is_distinct else (first, tokens[2:-1])
        yield from _node_slips(name, _entries(inside), is_distinct)


def _entries(tokens: Sequence[Token]) -> list[list[Token]]:
    """What stands between the commas, apart from those inside brackets."""
    entries: list[list[Token]] = [[]]
    depth = 0
    for token in tokens:
        if token.text == "," and depth == 0:
            entries.append([])
            continue
        entries[-1].append(token)
        if token.text in ("(", "{", "["):
            depth += 1
        elif token.text in (")", "}", "]"):
            depth -= 1
    return entries if tokens else []


def _at(token: Token, message: str) -> Slip:
    return Slip(Topic.METADATA, token.start, token.start + len(token.text), message)


def _node_slips(name: Token, entries: list[list[Token]], is_distinct: bool) -> Iterator[Slip]:
    kind = name.text[1:]
    if kind not in known.NODE_KINDS:
        yield unknown_word(
            Topic.METADATA, name.start + 1, kind, known.NODE_KINDS, "a kind of debug information"
        )
    elif not all(entries):
        yield _at(name, f"a comma in this `{name.text}` has nothing on one side")
    elif kind == "DIExpression":
        operations = words_of("DW_OP") | words_of("DW_ATE")
        for first, *rest in entries:
            if first.kind == "word" and first.text not in operations:
                yield unknown_word(Topic.METADATA, first.start, first.text, operations, "a DWARF operation")
            elif rest or first.text.startswith("-"):
                yield _at(first, "each entry of a `!DIExpression` is an operation or an unsigned number")
    elif kind != "DIArgList":
        yield from _field_slips(name, entries)
        is_definition = any(token.text == "DISPFlagDefinition" for entry in entries for token in entry)
        if not is_distinct and (is_definition or kind in ("DICompileUnit", "DIAssignID")):
            yield _at(name, f"this `{name.text}` needs `distinct` before it")


def _field_slips(name: Token, entries: list[list[Token]]) -> Iterator[Slip]:
    kind = name.text[1:]
    fields, seen = known.fields_of(kind), set()
    for field, *rest in entries:
        if len(rest) < 2 or rest[0].text != ":":
            yield _at(field, "expected a field, a colon and a value")
            return
        if field.text not in fields:
            slip = unknown_word(Topic.METADATA, field.start, field.text, fields, f"a field of `{name.text}`")
            seen.add(slip.replacement)
            yield slip
        elif field.text in seen:
            yield _at(field, f"this `{name.text}` already has `{field.text}`")
        else:
            yield from _value_slips(kind, field.text, rest[1:])
        seen.add(field.text)
    for missing in (field for field in known.required_fields(kind) if field not in seen):
        yield _at(name, f"this `{name.text}` needs the field `{missing}`")


def _value_slips(kind: str, field: str, value: Sequence[Token]) -> Iterator[Slip]:
    first = value[0]
    if field in known.STRING_FIELDS or (kind, field) == ("DICompileUnit", "flags"):
        if first.kind != "string":
            yield _at(first, f"`{field}` takes a string")
    elif field in known.NUMBER_FIELDS:
        if not first.text.isdigit():
            yield _at(first, f"`{field}` takes an unsigned number")
    elif field in known.NODE_FIELDS and first.kind in ("number", "string") and first.text[0] != "!":
        yield _at(first, f"`{field}` takes metadata, such as `!7`, or `null`")
    elif first.kind == "number" and "." in first.text:
        yield _at(first, f"`{field}` takes no fraction")
    elif field in known.BOOLEAN_FIELDS and first.kind != "word":
        yield _at(first, f"`{field}` takes `true` or `false`")
    elif first.kind != "metadata" and first.text != "distinct" and (words := _words_for(kind, field)):
        for token in value:
            if token.kind == "word" and token.text not in words:
                slip = unknown_word(Topic.METADATA, token.start, token.text, words, f"a value of `{field}`")
                yield slip._replace(may_be_newer=False) if token.text in all_words() else slip
    if stray := _stray_token(value):
        yield _at(
            stray, "expected a flag on each side" if stray.text == "|" else "expected a comma before this"
        )


def _stray_token(value: Sequence[Token]) -> Token | None:
    """A value is one token, flags with `|` between them, a typed constant, or a node of its own."""
    first = value[0]
    is_typed = first.kind == "local" or (first.kind == "word" and kind_of_word(first.text) is Word.TYPE)
    if is_typed or any(token.text in ("(", "{", "[", "<", "!") for token in value):
        return None
    for place, token in enumerate(value):
        if (token.text == "|") != (place % 2 == 1):
            return token
    return value[-1] if value[-1].text == "|" else None


def _words_for(kind: str, field: str) -> frozenset[str] | None:
    if field == "type" and kind.startswith("DIMacro"):
        return words_of("DW_MACINFO")
    prefix = known.PREFIX_OF_FIELD.get(field)
    return words_of(prefix) if prefix else known.WORDS_OF_FIELD.get(field)
