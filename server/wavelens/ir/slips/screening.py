"""Finds a segment's slips, at a cost that grows with its distinct shapes more than with its lines.

Whether a statement has a slip depends on its shape and on a few of its holes. These two lines

    %a = load i32, ptr %p, align 4, !dbg !7
    %b = load i32, ptr %q, align 4, !dbg !9

have one shape and agree in the only hole that matters, the alignment, so the first is checked for both.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from wavelens.ir.scope import Scope
from wavelens.ir.slips.attachments import attached_node_slips, attachment_slips, attachments_to_look_up
from wavelens.ir.slips.attribute_uses import attribute_slips, is_malformed_name
from wavelens.ir.slips.debug_nodes import debug_slips
from wavelens.ir.slips.inexact_floats import float_slips, is_typed_by_hand, narrow_floats
from wavelens.ir.slips.operands import operand_slips
from wavelens.ir.slips.slip import Slip, Topic
from wavelens.ir.slips.word_order import order_slips
from wavelens.ir.typecheck.constant_types import all_operands
from wavelens.ir.typecheck.named_types import NamedTypes, UnknownTypeError
from wavelens.syntax.nodes import Form, Kind, Node
from wavelens.syntax.outline import Outline
from wavelens.syntax.shape_cache import ShapeCache
from wavelens.syntax.statement import Statement
from wavelens.text.span import SegmentSpan

_MOST_SOUND_FILLINGS = 256

_Picker = Callable[[list[str]], object]


class PlacedSlip(NamedTuple):
    span: SegmentSpan
    message: str
    replacement: str | None
    may_be_newer: bool


class _Screen(NamedTuple):
    pick: _Picker
    """Takes the holes that matter."""
    sound: set[object]
    """What they have held in statements that have no slip of their own."""
    reads_module: bool
    """Whether its operands are checked against a named type or a metadata node."""


def slips_in(outline: Outline, scope: Scope, topic: Topic) -> Iterator[PlacedSlip]:
    """A statement has one slip at most: the first that is certain, or else the first."""
    suspects = suspects_in(outline)
    if not suspects:
        return
    screens = _SCREENS.answers([statement for _, statement in suspects])
    sound_here: set[object] = set()
    for (line, statement), screen in zip(suspects, screens, strict=True):
        slip = _own_slip(statement, screen)
        if slip is None and topic is Topic.OPERAND:
            alike = statement.shape, screen.pick(statement.holes)
            if alike not in sound_here and (slip := _slip_in_module(statement, scope)) is None:
                sound_here.add(alike)
        if slip and slip.topic is topic:
            # A word that should go takes the blank after it along.
            takes_blank = slip.replacement == "" and statement.text.startswith(" ", slip.end)
            span = statement.span_between(slip.start, slip.end + 1 if takes_blank else slip.end, line)
            yield PlacedSlip(span, slip.message, slip.replacement, slip.may_be_newer)


def suspects_in(outline: Outline) -> list[tuple[int, Statement]]:
    if outline.suspects is None:
        unchecked = [each for each in outline.statements if not each[1].has_no_slip]
        screens = _SCREENS.answers([statement for _, statement in unchecked])
        outline.suspects = []
        for placed, screen in zip(unchecked, screens, strict=True):
            statement = placed[1]
            if screen.reads_module or (
                screen.pick(statement.holes) not in screen.sound and _own_slip(statement, screen)
            ):
                outline.suspects.append(placed)
            else:
                statement.has_no_slip = True
    return outline.suspects


def _own_slip(statement: Statement, screen: _Screen) -> Slip | None:
    """One that the statement would have in any module."""
    filling = screen.pick(statement.holes)
    if statement.problem or filling in screen.sound:
        return None
    slips = [*order_slips(statement), *attribute_slips(statement), *debug_slips(statement)]
    if not screen.reads_module:
        slips += operand_slips(statement, NamedTypes(None))
    slips += (*attachment_slips(statement), *float_slips(statement))
    if not slips and len(screen.sound) < _MOST_SOUND_FILLINGS:
        screen.sound.add(filling)
    return min(slips, key=lambda slip: slip.may_be_newer, default=None)


def _slip_in_module(statement: Statement, scope: Scope) -> Slip | None:
    with suppress(UnknownTypeError):
        slips = chain(operand_slips(statement, NamedTypes(scope)), attached_node_slips(statement, scope))
        return next(slips, None)
    return None


def _screen(statement: Statement) -> _Screen:
    node = statement.node
    if statement.problem:
        return _Screen(len, set(), reads_module=False)
    parts: list[Node] = [each for each in node.all_attributes if each.word not in ("", "comdat")]
    if node.alignment:
        parts.append(node.alignment)
    if node.opcode in ("shufflevector", "switch"):
        parts += (each for each in node.operands[1:] if each.value.form is not Form.LOCAL)
    if node.kind is Kind.VARIABLE and "common" in statement.shape.words:
        parts += node.operands
    steps = [(each.value.stated_type, each.value.operands) for each in all_operands(statement)]
    if node.opcode == "getelementptr" and node.type_node:
        steps.append((node.type_node.type, node.operands))
    entered = [(type, operands[2:]) for type, operands in steps if type and len(operands) > 2]
    for type, indices in entered:
        if "{" in type.text or "%" in type.text:
            parts += (each for each in indices if each.value.form is not Form.LOCAL)
    inspected = [type for type, _ in entered]
    if node.orderings:
        inspected += (node.type, *(each.type for each in node.operands))
    attached = [each.value for each in attachments_to_look_up(node)]
    reads_module = bool(attached) or any("%" in type.text for type in inspected)
    return _Screen(_picker(statement, [*parts, *attached]), set(), reads_module)


def _picker(statement: Statement, parts: list[Node]) -> _Picker:
    shape, ends = statement.shape, statement.shape.hole_ends
    holes = [
        hole for part in parts for hole in range(bisect_right(ends, part.start), bisect_right(ends, part.end))
    ]
    pick: _Picker = itemgetter(*holes) if holes else len
    if shape.node.debug_nodes:
        pick = partial(_with_kinds_of_numbers, pick)
    if shape.kind in (Kind.DEFINE, Kind.DECLARE, Kind.VARIABLE) and shape.name_hole >= 0:
        pick = partial(_with_kind_of_name, pick, shape.name_hole)
    if floats := [bisect_left(ends, each.value.end) for each in narrow_floats(statement)]:
        pick = partial(_with_floats_typed_by_hand, pick, [hole for hole in floats if hole < len(ends)])
    return pick


def _with_kinds_of_numbers(pick: _Picker, holes: list[str]) -> object:
    """In debug information it matters whether a number is whole and unsigned, but not which it is."""
    return pick(holes), *map(str.isdigit, holes)


def _with_kind_of_name(pick: _Picker, name: int, holes: list[str]) -> object:
    return pick(holes), holes[name].startswith(("llvm.", '"llvm.')), is_malformed_name(holes[name])


def _with_floats_typed_by_hand(pick: _Picker, floats: list[int], holes: list[str]) -> object:
    return pick(holes), *[(hole, holes[hole]) for hole in floats if is_typed_by_hand(holes[hole])]


_SCREENS = ShapeCache(_screen)
