"""Finds a module-level name's uses, parsing only the segments whose text may hold one."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wavelens.engine.steps import Steps
from wavelens.ide.navigation.symbols import owner_of_block
from wavelens.ir.document import Document
from wavelens.ir.function import Block, Reference
from wavelens.ir.module import Module
from wavelens.syntax.nodes import Kind, Mention, Role
from wavelens.syntax.segment import Segment
from wavelens.syntax.statement import Statement
from wavelens.text.span import Span

_SEGMENTS_PER_STEP = 64
_STATEMENTS_PER_STEP = 256


class BlockAddress(NamedTuple):
    span: Span
    name: str


def uses_of_key(module: Module, key: str, segments: list[Segment]) -> Steps[list[Span]]:
    spans: list[Span] = []
    for found in _statements_matching(module.document, segments, _spellings(key).search):
        if found is None:
            yield
            continue
        segment, line, statement = found
        for mention in statement.node.mentions:
            if statement.key_of(mention) == key and _is_module_level(segment, statement, mention, key):
                spans.append(Reference(segment.start + line, statement, mention).span)
    return spans


def block_addresses(block: Block) -> Steps[list[BlockAddress]]:
    """Every `blockaddress` and `uselistorder_bb` that names a block of this one's function."""
    module, key = block.function.scope.module, f"@{block.function.name}"
    addresses: list[BlockAddress] = []
    for found in _statements_matching(module.document, module.document.segments_of(module), _names_blocks):
        if found is None:
            yield
            continue
        segment, line, statement = found
        addresses += (
            BlockAddress(statement.span(mention, segment.start + line), statement.name_of(mention))
            for mention in statement.node.mentions
            if mention.role is Role.FOREIGN_BLOCK and owner_of_block(statement, mention) == key
        )
    return addresses


def implicit_comdat(statement: Statement, line: int) -> Span | None:
    """The bare word `comdat`, which names the comdat that is spelled like the global."""
    if statement.shape.kind not in (Kind.DEFINE, Kind.VARIABLE):
        return None
    bare = (node for node in statement.node.trailing if statement.slice(node) == "comdat")
    return next((statement.span(node, line) for node in bare), None)


def _is_module_level(segment: Segment, statement: Statement, mention: Mention, key: str) -> bool:
    if key[0] != "%" or mention.role is Role.TYPE:
        return True
    # In a statement that does not parse, `%name` is a type unless a value or a block has that name.
    statements = segment.parsed.statements if statement.problem and segment.parsed else None
    local_kinds = (Kind.INSTRUCTION, Kind.LABEL)
    return statements is not None and not any(
        each.name == key[1:] and each.shape.kind in local_kinds for _, each in statements
    )


def _names_blocks(text: str) -> bool:
    return "blockaddress" in text or "uselistorder_bb" in text


def _spellings(key: str) -> re.Pattern[str]:
    """Matches at least every way to write the key: `!7` as `!007`, `@f` as `@"f"` or `@"\\66"`."""
    sigil, name = re.escape(key[0]), re.escape(key[1:].strip('"').partition("\\")[0])
    if name.isdigit():
        name = f"0*{name}(?![0-9])"
    return re.compile(rf'{sigil}(?:"?{name}|"[^"\\]*+\\)')


def _statements_matching(
    document: Document, segments: list[Segment], search: Callable[[str], object]
) -> Iterator[tuple[Segment, int, Statement] | None]:
    """None marks a place to pause."""
    for count, segment in enumerate(segments):
        if count % _SEGMENTS_PER_STEP == 0:
            yield None
        if search("".join(segment.lines)):
            for index, (line, statement) in enumerate(document.outline(segment).statements):
                if index % _STATEMENTS_PER_STEP == 0:
                    yield None
                if search(statement.text):
                    yield segment, line, statement
