"""Follows `!dbg` and `inlinedAt` back to the source. Metadata is parsed only as it is asked for."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

from wavelens.caches import bounded_cache
from wavelens.ir.document import Document
from wavelens.ir.function import Function
from wavelens.ir.instructions import Local
from wavelens.ir.module import Module
from wavelens.ir.scope import Scope
from wavelens.syntax.names import NAME, canonical, number_in, unquote
from wavelens.syntax.statement import Statement

_MAX_DEPTH = 200
_MAX_INLINE_LENGTH = 10_000
_STATEMENTS_SEARCHED_FOR_A_USER = 200
_KIND = re.compile(r"(?:distinct\s+)?!(\w+)\s*\(")
_TOKEN = re.compile(r'"[^"]*"|[(){},]')
# A record or a call that says which variable a value is, or which variable's slot it is.
_DEBUG_RECORD = re.compile(
    rf"dbg[._](?P<kind>value|declare)\([^%,]*%(?P<value>{NAME}), (?:metadata )?(?P<variable>![0-9]+), "
    r"(?:metadata )?!DIExpression\((?P<expression>[^)]*)"
)
# clang ends every expression with this, to state the address space. It does not change the value.
_ADDRESS_SPACE_SUFFIX = re.compile(r"DW_OP_constu, [0-9]+, DW_OP_swap, DW_OP_xderef$")
_NESTING = {"(": 1, "{": 1, ")": -1, "}": -1}
_REFERENCE = re.compile(r"![0-9]+")
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Frame(NamedTuple):
    """A place in the source. Lines and columns count from 1, and 0 means unknown."""

    directory: str
    filename: str
    line: int
    column: int
    function: str = ""
    function_line: int = 0
    """Where the function is defined, if that is in this file."""
    checksum: str = ""
    """Of the whole file, in hexadecimal."""

    @property
    def path(self) -> str:
        """As recorded, with `/` between its parts."""
        return _joined(self.directory, self.filename)


@bounded_cache(256)
def _joined(directory: str, filename: str) -> str:
    directory, filename = (each.replace("\\", "/") for each in (directory, filename))
    return posixpath.normpath(filename if is_absolute(filename) else posixpath.join(directory, filename))


Frames = tuple[Frame, ...]
"""An inlining chain, innermost first."""


class DebugInfo:
    """One module's. It remembers what it reads, so it must not outlive an edit."""

    def __init__(self, module: Module | Scope) -> None:
        self._module = module
        self._nodes: dict[str, dict[str, str]] = {}
        self._chains: dict[str, Frames] = {}

    def frames(self, reference: str | None) -> Frames:
        """For the value of a `!dbg`: an instruction's location, or a function's or a variable's own."""
        if reference is None:
            return ()
        if reference not in self._chains:
            self._chains[reference] = tuple(self._follow(reference))
        return self._chains[reference]

    def frames_of(self, function: Function) -> Frames:
        return self.frames(debug_attachment(function.header))

    def name_of(self, reference: str) -> str:
        return string_in(self._node(reference).get("name", ""))

    def _follow(self, reference: str) -> Iterator[Frame]:
        node = self._node(reference)
        if "var" in node:
            node = self._node(node["var"])
        seen: set[int] = set()
        while node and id(node) not in seen and len(seen) < _MAX_DEPTH:
            seen.add(id(node))
            file = file_frame(self._node(self._scope_with(node, "file").get("file", "")))
            if file.filename:
                function = self._scope_with(node, "name")
                is_defined_here = file == file_frame(self._node(function.get("file", "")))
                yield file._replace(
                    line=_count(node, "line"),
                    column=_count(node, "column"),
                    function=string_in(function.get("name", "")),
                    function_line=_count(function, "line") if is_defined_here else 0,
                )
            node = self._node(node.get("inlinedAt", ""))

    def _scope_with(self, node: dict[str, str], field: str) -> dict[str, str]:
        """This node if it has the field, or else the nearest scope around it that has."""
        for _ in range(_MAX_DEPTH):
            if field in node or not node:
                break
            node = self._node(node.get("scope", ""))
        return node

    def _node(self, reference: str) -> dict[str, str]:
        if reference not in self._nodes:
            text = reference if len(reference) < _MAX_INLINE_LENGTH else ""
            if _REFERENCE.fullmatch(reference):
                found = self._module.definition("!" + canonical(reference[1:]))
                value = found.statement.node.value if found else None
                text = found.statement.slice(value) if found and value else ""
            self._nodes[reference] = fields_of(text)
        return self._nodes[reference]


class DebugLines:
    """The frames behind any line of a document. It must not outlive an edit."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._infos: dict[Module, DebugInfo] = {}

    def frames_at(self, line: int, or_nearby: bool = False) -> Frames:
        """With `or_nearby`, a statement with no source line borrows its first user's, or its function's."""
        segment = self._document.segment_at(line)
        outline = self._document.outline(segment)
        line -= segment.start
        index = bisect_right(outline.statements, line, key=itemgetter(0)) - 1
        if index < 0:
            return ()
        start, statement = outline.statements[index]
        if statement.span(statement.node, start).end_line < line:
            return ()
        module = self._document.module_of(segment)
        if module not in self._infos:
            self._infos[module] = DebugInfo(module)
        candidates = [statement]
        if or_nearby and not _has_line(self._infos[module].frames(debug_attachment(statement))):
            for function in outline.functions:
                if function.span.line < line <= function.span.end_line and debug_attachment(
                    function.header[1]
                ):
                    below = outline.statements[index + 1 : index + _STATEMENTS_SEARCHED_FOR_A_USER]
                    candidates += (each for _, each in below if statement.name in each.reads)
                    candidates.append(function.header[1])
        chains = (self._infos[module].frames(debug_attachment(each)) for each in candidates)
        return next(filter(_has_line, chains), ())


def variable_records(function: Function) -> Iterator[tuple[Local, str, bool]]:
    """Each value that is a source variable, the variable's `!N`, and whether the value is only its slot."""
    statements = [each for _, each in function.annotations] + [
        call.statement for call in function.debug_calls
    ]
    for record in filter(None, (_DEBUG_RECORD.search(each.text) for each in statements)):
        value = function.values.get(canonical(record["value"]))
        # Any other expression makes the variable a part of the value, or something worked out from it.
        if value and not _ADDRESS_SPACE_SUFFIX.sub("", record["expression"]):
            yield value, record["variable"], record["kind"] == "declare"


def debug_attachment(statement: Statement) -> str | None:
    """The value of its `!dbg`, as written."""
    return next(
        (statement.slice(each.value) for each in statement.node.attachments if each.kind == "dbg"), None
    )


def _has_line(frames: Frames) -> bool:
    return any(frame.line for frame in frames)


def is_absolute(recorded_path: str) -> bool:
    """On whichever system recorded it."""
    return _ABSOLUTE.match(recorded_path) is not None


def file_frame(fields: dict[str, str]) -> Frame:
    """For a `!DIFile`: a frame with no line."""
    directory, filename, checksum = (
        string_in(fields.get(key, "")) for key in ("directory", "filename", "checksum")
    )
    return Frame(directory, filename, 0, 0, checksum=checksum)


def _count(node: dict[str, str], field: str) -> int:
    return max(number_in(node.get(field, "")), 0)


def string_in(literal: str) -> str:
    return unquote(literal) if len(literal) > 1 and literal[0] == literal[-1] == '"' else ""


def fields_of(text: str) -> dict[str, str]:
    """`!DILocation(line: 3, scope: !4)` gives `{"line": "3", "scope": "!4"}`. Values may be nested nodes."""
    opening = _KIND.match(text)
    if opening is None:
        return {}
    fields, depth, start = {}, 1, opening.end()
    for token in _TOKEN.finditer(text, start):
        depth += _NESTING.get(token[0], 0)
        if depth == 0 or (depth == 1 and token[0] == ","):
            name, _, value = text[start : token.start()].partition(":")
            fields[name.strip()] = value.strip()
            start = token.end()
        if depth == 0:
            break
    return fields
