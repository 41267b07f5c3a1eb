"""Finds a module-level name's uses, parsing only the segments whose text may hold one.

Each search is a generator that yields now and then, so that the server can pause it.
"""

from collections.abc import Callable, Generator
from typing import NamedTuple

from wavelens.ir.document import Document
from wavelens.ir.function import Function
from wavelens.ir.sites import Reference, Site
from wavelens.syntax.names import spellings_of
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.segment import Segment
from wavelens.text.span import Span

_SEGMENTS_PER_STEP = 64
_STATEMENTS_PER_STEP = 256


class Found(NamedTuple):
    span: Span
    name: str


def uses_of_key(document: Document, key: str, segments: list[Segment]) -> Generator[None, None, list[Span]]:
    def is_wanted(segment: Segment, use: Reference) -> bool:
        return use.key == key and _is_module_level(segment, use)

    found = yield from _search(document, segments, spellings_of(key).search, is_wanted)
    return [each.span for each in found]


def block_addresses(function: Function) -> Generator[None, None, list[Found]]:
    """Every `blockaddress` and `uselistorder_bb` that names a block of this function."""

    def is_wanted(_: Segment, use: Reference) -> bool:
        return use.role is Role.FOREIGN_BLOCK and use.addressed_function == f"@{function.name}"

    module = function.scope.module
    return _search(module.document, module.document.segments_of(module), _names_blocks, is_wanted)


def _is_module_level(segment: Segment, use: Reference) -> bool:
    if use.key[0] != "%" or use.role is Role.TYPE:
        return True
    # In a statement that does not parse, `%name` is a type unless a value or a block has that name.
    statements = segment.parsed.statements if use.statement.problem and segment.parsed else None
    local_kinds = (Kind.INSTRUCTION, Kind.LABEL)
    return statements is not None and not any(
        each.name == use.name and each.shape.kind in local_kinds for _, each in statements
    )


def _names_blocks(text: str) -> bool:
    return "blockaddress" in text or "uselistorder_bb" in text


def _search(
    document: Document,
    segments: list[Segment],
    may_hold: Callable[[str], object],
    is_wanted: Callable[[Segment, Reference], bool],
) -> Generator[None, None, list[Found]]:
    found: list[Found] = []
    for count, segment in enumerate(segments):
        if count % _SEGMENTS_PER_STEP == 0:
            yield
        if may_hold("".join(segment.lines)):
            for index, (line, statement) in enumerate(document.outline(segment).statements):
                if index % _STATEMENTS_PER_STEP == 0:
                    yield
                if may_hold(statement.text):
                    uses = (use for use in Site(line, statement).references() if is_wanted(segment, use))
                    found += (Found(use.span.shifted(segment.start), use.name) for use in uses)
    return found
