"""A source file's text, and the evidence that debug information was made from it.

Python is only parsed, never imported or run.
"""

import ast
import hashlib
import re
import warnings
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

from wavelens.ir.debug_info import Frame
from wavelens.text.buffer import split_lines, without_end

MAX_SOURCE_BYTES = 4_000_000

_HASHES_BY_DIGITS = {32: "md5", 40: "sha1", 64: "sha256"}
_DEFINITION = re.compile(r"\s*+(?:async\s++)?def\s++(\w++)")
_BOM = b"\xef\xbb\xbf"


class PythonFunction(NamedTuple):
    line: int
    last_line: int
    indent: int
    starts: frozenset[tuple[int, int]]
    """The line, and the column from 0, at which each of its statements and expressions starts."""


class SourceText:
    def __init__(self, data: bytes, is_python: bool) -> None:
        self.is_python = is_python
        self._data = data
        self._text = data.decode("utf-8-sig", "replace")
        self.lines = [without_end(line) for line in split_lines(self._text)]
        self._checksums: dict[str, bool] = {}
        self._fits: dict[frozenset[tuple[int, int]], bool] = {}

    def line(self, number: int) -> str:
        """Counted from 1."""
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def is_source_of(self, frame: Frame, places: frozenset[tuple[int, int]] = frozenset()) -> bool:
        """By the file's checksum, or else by the function's name at its line, and by Triton's `places`."""
        if frame.checksum:
            if frame.checksum not in self._checksums:
                self._checksums[frame.checksum] = self._has_checksum(frame.checksum)
            return self._checksums[frame.checksum]
        if not self._defines(frame.function, self.line(frame.function_line)):
            return False
        if places not in self._fits:
            self._fits[places] = self._has_code_at(places)
        return self._fits[places]

    def defines_anywhere(self, function: str) -> bool:
        return any(self._defines(function, line) for line in self.lines if "def" in line or "(" in line)

    def function_at(self, line: int) -> PythonFunction | None:
        """The innermost Python function around that line."""
        return next((each for each in self._functions or () if each.line <= line <= each.last_line), None)

    def text_of_function(self, line: int) -> str:
        function = self.function_at(line)
        return "\n".join(self.lines[function.line - 1 : function.last_line] if function else ())

    def _has_checksum(self, checksum: str) -> bool:
        """A checkout or an editor may have changed the line ends, or added a byte-order mark."""
        algorithm = _HASHES_BY_DIGITS.get(len(checksum))
        plain = self._data.removeprefix(_BOM).replace(b"\r\n", b"\n")
        return algorithm is not None and any(
            hashlib.new(algorithm, data, usedforsecurity=False).hexdigest() == checksum.lower()
            for data in (self._data, plain, plain.replace(b"\n", b"\r\n"))
        )

    def _defines(self, function: str, line: str) -> bool:
        if self.is_python:
            # A kernel can give each build its own name, by adding to the function's.
            defined = _DEFINITION.match(line)
            return defined is not None and f"{function}_".startswith(f"{defined[1]}_")
        name = function.partition("<")[0]
        return bool(name and name in line and re.search(rf"(?<!\w){re.escape(name)}\s*(?:[(<]|$)", line))

    def _has_code_at(self, places: Collection[tuple[int, int]]) -> bool:
        """Triton gives each operation the place where an expression starts, so an edit shows as a miss."""
        if not places or self._functions is None:
            return True
        from_one = from_the_indent = True
        for line, column in places:
            function = self.function_at(line)
            if line and function is None:
                return False
            if function and line != function.line:
                # Triton 3.9 counts columns from 1. Up to 3.6, they count from 0 at the function's `def`.
                from_one &= (line, column - 1) in function.starts
                from_the_indent &= (line, column + function.indent) in function.starts
        return from_one or from_the_indent

    @cached_property
    def _functions(self) -> list[PythonFunction] | None:
        """Inner ones first. None unless it is Python that this interpreter can parse."""
        if not self.is_python:
            return None
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(self._text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None
        functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
        return [_python_function(node) for node in reversed(functions)]


def _python_function(function: ast.FunctionDef) -> PythonFunction:
    nodes = (
        node for node in ast.walk(function) if isinstance(node, ast.stmt | ast.expr | ast.keyword | ast.arg)
    )
    starts = frozenset((node.lineno, node.col_offset) for node in nodes)
    return PythonFunction(function.lineno, function.end_lineno or 0, function.col_offset, starts)
