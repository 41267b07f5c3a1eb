"""Changes to one part of an instruction's text, which leave the spacing and comments around it alone."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from wavelens.ir.instructions import Call, Instruction, Operand
from wavelens.syntax.nodes import AttributeNode, Node
from wavelens.syntax.statement import Statement
from wavelens.syntax.types import Type


class Splice(NamedTuple):
    """Offsets are into an instruction's `source_text`."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], start: int = 0, end: int | None = None) -> str:
    """The part of `text` from `start` to `end`, with the splices, which lie inside it, applied."""
    pieces: list[str] = []
    for splice in sorted(splices, key=lambda splice: splice[:2]):
        if splice.start < start:
            raise ValueError("a fix changes the same text twice")
        pieces += (text[start : splice.start], splice.text)
        start = splice.end
    return "".join((*pieces, text[start:end]))


def operation_with(instruction: Instruction, splices: Iterable[Splice]) -> str:
    """What follows the `=`, attachments included, after the splices."""
    statement = instruction.statement
    start = (statement.node.operation or statement.node).start
    return spliced(statement.text, splices, statement.offset(start), statement.offset(statement.node.end))


def attachment_text(instruction: Instruction, kind: str) -> str:
    """Such as `, !dbg !7`; empty if it has none of that kind."""
    statement = instruction.statement
    return "".join(statement.slice(each) for each in statement.node.attachments if each.kind == kind)


def bundle_text(call: Call, tag: str | None = None) -> str:
    """Its bundles, or those with that tag, as they stand between the brackets."""
    slice, bundles = call.statement.slice, call.statement.node.bundles
    return ", ".join(slice(each) for each in bundles if tag in (None, slice(each.tag)[1:-1]))


def set_operation(instruction: Instruction, text: str) -> Splice:
    return _replace(instruction, instruction.statement.node.operation, text)


def set_value(operand: Operand, text: str) -> Splice:
    return _replace(operand.user, operand.node.value, text)


def set_operand_type(operand: Operand, type: Type) -> list[Splice]:
    """Empty if it has that type already, or takes its type from another operand."""
    node = operand.node.type_node
    return [_replace(operand.user, node, type.text)] if node and type is not operand.type else []


def set_callee(call: Call, text: str) -> Splice:
    return _replace(call, call.statement.node.callee, text)


def set_result_type(call: Call, type: Type) -> list[Splice]:
    """A function type that the call states goes too, since the arguments may change."""
    node = call.statement.node.type_node
    return [_replace(call, node, type.text)] if node and node.type is not type else []


def set_tail_marker(call: Call, marker: str) -> Splice:
    """For a call that has one."""
    start = set_operation(call, "").start
    return Splice(start, start + len(call.tail_marker or ""), marker)


def set_arguments(call: Call, arguments: Sequence[Operand | str]) -> list[Splice]:
    """Each is one of the call's own operands, or new text. Those that stay at either end are not touched."""
    statement, old = call.statement, call.arguments
    texts = [each if isinstance(each, str) else each.source_text for each in arguments]
    if len(arguments) == len(old):
        pairs = zip(old, arguments, texts, strict=True)
        return [_replace(call, was.node, text) for was, now, text in pairs if now is not was]
    opening, closing, _ = _replace(call, statement.node.argument_list, "")
    if not (old and arguments):
        return [Splice(opening + 1, closing - 1, ", ".join(texts))]
    shared = min(len(old), len(arguments))
    head = next((i for i in range(shared) if old[i] is not arguments[i]), shared)
    tail = next((i for i in range(shared - head) if old[~i] is not arguments[~i]), shared - head)
    middle = texts[head : len(texts) - tail]
    if head:
        start, end = (statement.offset(old[i].node.end) for i in (head - 1, ~tail))
        return [Splice(start, end, "".join(f", {text}" for text in middle))]
    end = statement.offset(old[-tail].node.start if tail else old[-1].node.end)
    return [Splice(statement.offset(old[0].node.start), end, ", ".join(middle + [""] * bool(tail)))]


def replace_flag(instruction: Instruction, flag: str, text: str) -> list[Splice]:
    leading = instruction.statement.node.leading
    return [_replace(instruction, node, text) for node in leading if node.word == flag]


def insert_before_flag(instruction: Instruction, flag: str, text: str) -> Splice:
    start = replace_flag(instruction, flag, "")[0].start
    return Splice(start, start, text)


def drop_flags(instruction: Instruction, words: Collection[str]) -> list[Splice]:
    """A call's return attributes count as flags."""
    return _drop_words(instruction.statement, instruction.statement.node.leading, words)


def drop_attributes(operand: Operand, words: Collection[str]) -> list[Splice]:
    return _drop_words(operand.user.statement, operand.node.attributes, words)


def drop_metadata(instruction: Instruction, kinds: Collection[str]) -> list[Splice]:
    attachments = instruction.statement.node.attachments
    return [_replace(instruction, each, "") for each in attachments if each.kind in kinds]


def drop_bundles(call: Call) -> list[Splice]:
    node = call.statement.node
    if not node.bundles:
        return []
    last_kept = _replace(call, node.trailing[-1] if node.trailing else node.argument_list, "")
    return [Splice(last_kept.end, set_operation(call, "").end, "")]


def _replace(instruction: Instruction, node: Node | None, text: str) -> Splice:
    assert node
    return Splice(*instruction.statement.offsets(node), text)


def _drop_words(statement: Statement, nodes: Iterable[AttributeNode], words: Collection[str]) -> list[Splice]:
    """Each goes with the spaces after it."""
    splices = []
    for node in nodes:
        if node.word in words:
            start, end = statement.offsets(node)
            while statement.text[end : end + 1] in (" ", "\t"):
                end += 1
            splices.append(Splice(start, end, ""))
    return splices
