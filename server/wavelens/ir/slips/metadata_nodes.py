"""Holds the tuples that LLVM gives a meaning to their forms: module flags, identification and alias tags."""

import re
from collections.abc import Iterator

from wavelens.ir.constants import IntConstant
from wavelens.ir.scope import Scope
from wavelens.ir.values import Value
from wavelens.syntax.near_misses import is_one_slip_from
from wavelens.syntax.nodes import Kind, ValueNode
from wavelens.syntax.outline import Outline
from wavelens.syntax.statement import Statement
from wavelens.text.span import SegmentSpan

_BEHAVIOURS = range(1, 9)
_REQUIRE = 3
_UNITS = "llvm.dbg.cu"
_LONGEST_PATH = 100


class _UnreadError(Exception):
    """A node is missing or unusual, so nothing is said."""


def node_faults(outline: Outline, scope: Scope) -> Iterator[tuple[SegmentSpan, str]]:
    for line, statement in outline.top_level:
        if statement.shape.kind is not Kind.METADATA or statement.problem or scope.module.is_partial:
            continue
        if statement.name in ("llvm.module.flags", "llvm.ident"):
            yield from _listed_faults(statement, line, scope)
        elif _misnames_compile_units(statement, scope):
            message = f"compile units are listed in `!{_UNITS}`, not in `!{statement.name}`"
            yield statement.span(statement.node.name or statement.node, line), message
        elif _is_like_a_tag(statement) and (fault := _tag_fault(f"!{statement.name}", scope)):
            # Searching the module is slow, and LLVM checks only the tags that are in use.
            use = re.compile(rf"!tbaa !{statement.name}\b")
            if any(use.search(each.text) for each in scope.statements_with(f"!tbaa !{statement.name}")):
                yield (
                    statement.span(statement.node.value or statement.node, line),
                    f"in this `!tbaa` tag, {fault}",
                )


def _elements(reference: str, scope: Scope) -> list[Value]:
    elements = scope.metadata_elements(reference) if reference[1:].isdigit() else None
    if elements is None or "null" in (scope.metadata_text(reference) or ""):
        raise _UnreadError
    return elements


def _is_string(value: Value) -> bool:
    return value.text.startswith('!"')


def _listed_faults(statement: Statement, line: int, scope: Scope) -> Iterator[tuple[SegmentSpan, str]]:
    names: set[str] = set()
    for mention in statement.shape.module_mentions:
        reference = statement.key_of(mention)
        try:
            elements = _elements(reference, scope)
        except _UnreadError:
            continue
        if statement.name == "llvm.ident":
            fault = None if len(elements) == 1 and _is_string(elements[0]) else "must hold one string"
        else:
            fault = _flag_fault(elements, names)
        if fault:
            yield statement.span(mention, line), f"`{reference}` {fault}"


def _misnames_compile_units(statement: Statement, scope: Scope) -> bool:
    name = statement.name or ""
    # LLVM drops a list whose name starts with `llvm.dbg.` along with the rest of broken debug information.
    if name.startswith("llvm.dbg.") or not is_one_slip_from(name, _UNITS) or scope.defines(f"!{_UNITS}"):
        return False
    listed = (scope.metadata_text(statement.key_of(each)) for each in statement.shape.module_mentions)
    return any("!DICompileUnit(" in (text or "") for text in listed)


def _flag_fault(elements: list[Value], names: set[str]) -> str | None:
    if len(elements) != 3 or not _is_string(elements[1]):
        return "is no flag, which has a behaviour, a name and a value"
    behaviour, name, _ = elements
    if not (isinstance(behaviour, IntConstant) and behaviour.value in _BEHAVIOURS):
        return f"has the behaviour `{behaviour.text}`, and a flag's is 1 to 8"
    if behaviour.value != _REQUIRE:
        if name.text in names:
            return f"sets `{name.text[1:]}` a second time"
        names.add(name.text)
    return None


def _is_like_a_tag(statement: Statement) -> bool:
    """As `!{!7, !8, i64 4}`: a base type, the type that is accessed, and its offset in the base."""
    value = statement.node.value
    has_three = isinstance(value, ValueNode) and len(value.operands) == 3
    return has_three and len(statement.shape.module_mentions) == 2 and (statement.name or "").isdigit()


def _tag_fault(tag: str, scope: Scope) -> str | None:
    try:
        elements = _elements(tag, scope)
        if len(elements) != 3:
            return None  # The number is defined twice, and this is its other node.
        base, accessed, offset = elements
        if not (isinstance(offset, IntConstant) and base.text[1:].isdigit()):
            return None
        if not _is_scalar(accessed.text, scope):
            return f"`{accessed.text}` is no scalar type: a name, a parent and 0, and so on up to a root"
        return _path_fault(base.text, accessed.text, offset, scope)
    except _UnreadError:
        return None


def _is_scalar(type: str, scope: Scope) -> bool:
    for depth in range(_LONGEST_PATH):
        elements = _elements(type, scope)
        if len(elements) < 2:
            return depth > 0
        name, parent, *offsets = elements
        is_at_zero = all(isinstance(each, IntConstant) and each.value == 0 for each in offsets)
        if len(offsets) > 1 or not (_is_string(name) and is_at_zero) or _is_string(parent):
            return False
        type = parent.text
    return False


def _path_fault(type: str, accessed: str, start: IntConstant, scope: Scope) -> str | None:
    """A type is a name and then each field's type and offset. A scalar's one field is its parent."""
    offset, has_met_it = start.value, False
    for _ in range(_LONGEST_PATH):
        name, *rest = _elements(type, scope) or [start]
        if not rest:
            return None if has_met_it else f"offset {start.value} does not lead to `{accessed}`"
        # LLVM merges equal nodes, so two numbers may be one type.
        has_met_it |= scope.metadata_text(type) == scope.metadata_text(accessed)
        offsets = [each for each in rest[1::2] if isinstance(each, IntConstant)]
        if not _is_string(name) or (len(rest) > 1 and 2 * len(offsets) != len(rest)):
            return f"`{type}` is no type, which has a name and then each field's type and offset"
        if has_met_it and offset:
            return f"the offset into `{type}` must be 0, not {offset}"
        if other := next((each.type for each in offsets if each.type is not start.type), None):
            return f"the offset is an `{start.type}`, and one of `{type}` an `{other}`"
        starts = [each.value for each in offsets] or [0]
        if starts != sorted(starts):
            return f"the offsets of `{type}` must rise"
        field = max((place for place, each in enumerate(starts) if each <= offset), default=None)
        if field is None:
            return f"`{type}` has no field at offset {offset}"
        type, offset = rest[2 * field].text, offset - starts[field]
    return "the types form a circle"
