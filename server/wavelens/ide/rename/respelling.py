"""Edits that give a function's values and blocks new names, and move no other number."""

from collections.abc import Iterator, Mapping

from wavelens.ide.navigation.bindings import Owner, written_name
from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Argument
from wavelens.rewrite.layout import insertion, layout_of
from wavelens.text.span import Edit, SegmentEdit

LARGEST_NUMBER = 2**31 - 1


def number_of(name: str | None) -> int | None:
    """None for a name. A run of digits too long to be a number counts as just too large."""
    if not (name and name.isdigit()):
        return None
    return int(name) if len(name) <= len(str(LARGEST_NUMBER)) else LARGEST_NUMBER + 1


def definition_edits(function: Function, names: Mapping[Owner, str]) -> Iterator[Edit]:
    """Edits the definitions alone. An implicit number counts on from the one before, and could shift.

    So if `%1` is renamed to `%x`, an unnamed result after it, which was `%2`, gets `%2 =` written out.
    """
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


def _written_out(owner: Owner, name: str) -> Iterator[SegmentEdit]:
    if isinstance(owner, Block):
        yield _label(owner, name)
    elif not isinstance(owner, Argument):
        yield insertion(*owner.span[:2], f"%{name} = ")
    elif not owner.is_broken:
        yield insertion(*owner.span[2:], f" %{name}")


def _label(block: Block, name: str) -> SegmentEdit:
    scope = block.function.scope
    return layout_of(scope.module.document, scope.segment).insert_before(
        block.start, [f"{name}:"], indent=False
    )


def joined(edits: list[Edit]) -> list[Edit]:
    """In source order. A new label and a new name may go in at one place; they become one edit."""
    result: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: edit.span):
        if result and result[-1].span[:2] == edit.span[:2]:
            edit = Edit(edit.span, result.pop().text + edit.text)
        result.append(edit)
    return result
