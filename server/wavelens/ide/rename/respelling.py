"""Edits that give a function's values and blocks new names, and move no other number."""

from collections.abc import Iterator, Mapping

from wavelens.ide.navigation.bindings import Owner, written_name
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Argument
from wavelens.text.span import Edit, Span

LARGEST_NUMBER = 2**31 - 1


def number_of(name: str | None) -> int | None:
    """None for a name. A run of digits too long to be a number counts as just too large."""
    if not (name and name.isdigit()):
        return None
    return int(name) if len(name) <= len(str(LARGEST_NUMBER)) else LARGEST_NUMBER + 1


def definition_edits(function: Function, names: Mapping[Owner, str]) -> Iterator[Edit]:
    """An implicit number counts on from the one before, so it is written out wherever that now differs."""
    start = function.scope.segment.start
    following = 0
    for owner in function.named():
        name = names.get(owner) or owner.name or ""
        number = number_of(name)
        if owner in names and (span := written_name(owner)):
            yield Edit(span.shifted(start), name if isinstance(owner, Block) else f"%{name}")
        elif (owner in names or number is not None) and number != following and not written_name(owner):
            yield from (edit.shifted(start) for edit in _written_out(owner, name))
        if number is not None:
            following = number + 1


def _written_out(owner: Owner, name: str) -> Iterator[Edit]:
    if isinstance(owner, Block):
        yield _label(owner, name)
    elif not isinstance(owner, Argument):
        yield _insertion(*owner.span[:2], f"%{name} = ")
    elif owner.node:
        yield _insertion(*owner.span[2:], f" %{name}")


def _label(block: Block, name: str) -> Edit:
    function = block.function
    segment = function.scope.segment
    line, column = _opening(block)
    if segment.lines[line][:column].strip():
        return _insertion(line, column, f"{name}: ")
    line_end = function.scope.module.document.buffer.line_end(segment.start + line)
    return _insertion(line, 0, f"{name}:{line_end}")


def _opening(block: Block) -> tuple[int, int]:
    """Debug records that precede a block's first instruction belong to the block."""
    function = block.function
    first = block.span[:2]
    previous = function.blocks[block.index - 1].instructions[-1].span[:2] if block.index else (-1, 0)
    records = (statement.span(statement.node, line)[:2] for line, statement in function.annotations)
    return next((start for start in records if previous < start < first), first)


def _insertion(line: int, column: int, text: str) -> Edit:
    return Edit(Span(line, column, line, column), text)


def joined(edits: list[Edit]) -> list[Edit]:
    """In source order. A new label and a new name may go in at one place; they become one edit."""
    result: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.span):
        if result and result[-1].span[:2] == edit.span[:2]:
            edit = Edit(edit.span, result.pop().text + edit.text)
        result.append(edit)
    return result
