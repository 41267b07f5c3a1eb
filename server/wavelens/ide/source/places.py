"""Reads as little of Python and C++ as it takes to find kernels, and to underline an expression."""

import re
from pathlib import PurePath

from wavelens.ir.debug_info import Frame
from wavelens.syntax.directives import MARKER, read_directive
from wavelens.text.span import Span
from wavelens.toolchain.source_text import SourceText

_TRITON_KERNEL = re.compile(r"^[ \t]*+@(?:\w++\.)*+jit\b", re.MULTILINE)
_C_KERNEL = re.compile(r"\b(?:__global__|__kernel|kernel\s++(?:void|__attribute__))\b")
_NAME = re.compile(r"\w++(?:(?:\.|::|->)\w++)*+")
_NESTING = {"(": 1, "[": 1, ")": -1, "]": -1}


def first_kernel_line(path: PurePath, text: str) -> int | None:
    """From 0. None if the file has no kernel, as nearly all Python and C++ files do."""
    if path.suffix.lower() == ".py":
        found = _TRITON_KERNEL.search(text) if "triton" in text else None
    else:
        found = _C_KERNEL.search(text)
    return text.count("\n", 0, found.start()) if found else None


def span_at(text: SourceText, frame: Frame) -> Span:
    """The name that starts there, with its arguments or indices. Failing that, the line's code."""
    code = text.code_on(frame.line)
    column = text.column_at(frame.line, frame.column)
    name = None if column is None else _NAME.match(code, column)
    if name is None or not code.startswith(("(", "["), name.end()):
        return span_of_line(text, frame.line)
    end, depth = name.end(), 0
    while end < len(code) and (depth or code[end] in "(["):
        depth += _NESTING.get(code[end], 0)
        end += 1
    return Span(frame.line - 1, name.start(), frame.line - 1, end)


def span_of_name(text: SourceText, line: int, function: str) -> Span:
    names = re.finditer(r"\w++(?=\s*+[(<])", text.code_on(line))
    name = next((each for each in names if function.startswith(each[0])), None)
    return Span(line - 1, name.start(), line - 1, name.end()) if name else span_of_line(text, line)


def span_of_line(text: SourceText, line: int) -> Span:
    code = text.code_on(line)
    return Span(line - 1, len(code) - len(code.lstrip()), line - 1, len(code))


def is_ignored(text: SourceText, rule: str, line: int) -> bool:
    """By a `wavelens: ignore=RULE` comment on the line, or alone on the line above."""
    for number in (line, line - 1):
        code = text.code_on(number)
        comment = text.line(number).removeprefix(code)
        directive = read_directive(f"; {comment[comment.find(MARKER) :]}") if MARKER in comment else None
        entries = directive.entries if directive and (number == line or not code) else ()
        if any(entry.key == "ignore" and rule in entry.names for entry in entries):
            return True
    return False
