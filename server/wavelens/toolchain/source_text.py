"""A source file's text, and the evidence that debug information was made from it.

Python is only parsed, never imported or run.
"""

import ast
import hashlib
import re
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from wavelens.ir.debug_info import Frame
from wavelens.text.buffer import split_lines, without_end

Places = frozenset[tuple[int, int]]
"""Lines and columns, as debug information gives them."""

MAX_SOURCE_BYTES = 4_000_000

_HASHES_BY_DIGITS = {32: "md5", 40: "sha1", 64: "sha256"}
_DEFINITION = re.compile(r"\s*+(?:async\s++)?def\s++(\w++)")
_QUOTED = r"""(?:"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?)"""
_PYTHON_CODE = re.compile(rf"""(?:[^#"']|{_QUOTED})*+""")
_C_CODE = re.compile(rf"""(?:[^/"']|/(?!/)|{_QUOTED})*+""")
_BOM = b"\xef\xbb\xbf"


class PythonFunction(NamedTuple):
    line: int
    last_line: int
    indent: int
    starts: frozenset[tuple[int, int]]
    """The line, and the column from 0, at which each of its statements and expressions starts."""
    parameters: tuple[str, ...]
    """Those that are not declared `constexpr`."""


class SourceText:
    def __init__(self, data: bytes, is_python: bool) -> None:
        self.is_python = is_python
        self._data = data
        self._text = data.decode("utf-8-sig", "replace")
        self.lines = [without_end(line) for line in split_lines(self._text)]
        self._checksums: dict[str, bool] = {}
        self._fits: dict[Places, bool] = {}
        self._digests: dict[Places, str] = {}
        self._definitions: dict[str, int | None] = {}

    def line(self, number: int) -> str:
        """Counted from 1."""
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""

    def is_source_of(self, frame: Frame, places: Places = frozenset()) -> bool:
        """By the file's checksum, or else by the function's name at its line, and by Triton's `places`."""
        if frame.checksum:
            if frame.checksum not in self._checksums:
                self._checksums[frame.checksum] = self._has_checksum(frame.checksum)
            return self._checksums[frame.checksum]
        return self._defines(frame.function, self.line(frame.function_line)) and self.has_code_at(places)

    def has_code_at(self, places: Places) -> bool:
        if places not in self._fits:
            self._fits[places] = self._has_code_at(places)
        return self._fits[places]

    def line_defining(self, function: str) -> int | None:
        """The first that seems to. A line with the very name comes before one with the start of it."""
        if function not in self._definitions:
            stem = re.split(r"(?<=[^_])_|<", function)[0]
            found = [
                (function not in line, number)
                for number, line in enumerate(self.lines if stem in self._text else (), 1)
                if stem in line and self._defines(function, line)
            ]
            self._definitions[function] = min(found)[1] if found else None
        return self._definitions[function]

    def column_at(self, line: int, recorded: int) -> int | None:
        """From 0 and in code points, for a column as debug information gives it. None if it is of no use."""
        column, function = recorded - 1, self._function_at(line)
        # Up to Triton 3.6, a call has the column of one of its arguments, counted in another way.
        if column < 0 or (function and (line, column) not in function.starts):
            return None
        return len(self.line(line).encode()[:column].decode("utf-8", "ignore"))

    def parameters_at(self, line: int) -> tuple[str, ...]:
        function = self._function_at(line)
        return function.parameters if function else ()

    def code_on(self, line: int) -> str:
        """Without a comment at its end."""
        code = (_PYTHON_CODE if self.is_python else _C_CODE).match(self.line(line))
        return code[0].rstrip() if code else ""

    @cached_property
    def digest(self) -> str:
        return self._digest_of(range(1, len(self.lines) + 1))

    def digest_of_functions_at(self, places: Places) -> str:
        """It differs after any edit to the Python functions that have those places, but for comments."""
        if places not in self._digests:
            lines = {line for line, _ in places}
            bodies = (body for body in self._bodies if not lines.isdisjoint(body))
            self._digests[places] = self._digest_of(line for body in bodies for line in body)
        return self._digests[places]

    def _digest_of(self, lines: Iterable[int]) -> str:
        return hashlib.sha256("\n".join(filter(None, map(self.code_on, lines))).encode()).hexdigest()[:16]

    @cached_property
    def _bodies(self) -> list[range]:
        """The lines of each function that holds no other. Indentation shows them even while one is typing."""
        bodies, start, indent = [], 0, 0
        for number in range(1, len(self.lines) + 1):
            code = self.code_on(number)
            depth, is_definition = len(code) - len(code.lstrip()), _DEFINITION.match(code)
            if start and code and depth <= indent and not code.startswith(")", depth):
                bodies.append(range(start, number))
                start = 0
            if is_definition:
                start, indent = number, depth
        return [*bodies, range(start, len(self.lines) + 1)] if start else bodies

    def _function_at(self, line: int) -> PythonFunction | None:
        """The innermost Python function around that line."""
        return next((each for each in self._functions or () if each.line <= line <= each.last_line), None)

    def _has_checksum(self, checksum: str) -> bool:
        """A checkout or an editor may have changed the line ends, or added a byte-order mark."""
        algorithm = _HASHES_BY_DIGITS.get(len(checksum))
        plain = self._data.removeprefix(_BOM).replace(b"\r\n", b"\n")
        return algorithm is not None and any(
            hashlib.new(algorithm, data, usedforsecurity=False).hexdigest() == checksum.lower()
            for body in (self._data.removeprefix(_BOM), plain, plain.replace(b"\n", b"\r\n"))
            for data in (body, _BOM + body)
        )

    def _defines(self, function: str, line: str) -> bool:
        if self.is_python:
            # A kernel can give each build its own name, by adding to the function's.
            defined = _DEFINITION.match(line)
            return defined is not None and f"{function}_".startswith(f"{defined[1]}_")
        name = function.partition("<")[0]
        return bool(name and name in line and re.search(rf"(?<!\w){re.escape(name)}\s*(?:[(<]|$)", line))

    def _has_code_at(self, places: Places) -> bool:
        """Triton gives each operation the place where an expression starts, so an edit shows as a miss."""
        if not places or self._functions is None:
            return True
        from_one = from_the_indent = True
        for line, column in places:
            function = self._function_at(line)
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
    parameters = tuple(each.arg for each in function.args.args if not _is_constexpr(each.annotation))
    return PythonFunction(function.lineno, function.end_lineno or 0, function.col_offset, starts, parameters)


def _is_constexpr(annotation: ast.expr | None) -> bool:
    return annotation is not None and "constexpr" in ast.unparse(annotation)
