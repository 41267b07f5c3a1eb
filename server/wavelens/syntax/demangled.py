"""Reads the names that `c++filt` and Compiler Explorer leave in IR, such as `@fill(int*, int)`.

LLVM would need quotes around them. So the line is parsed with quotes, and the names then go back into its
holes as they are written, which keeps every position right.
"""

import re
from collections.abc import Iterator
from copy import copy

from wavelens.syntax.parser import Parser
from wavelens.syntax.statement import Statement

# These keep a line full of unclosed brackets from taking quadratic time.
_LONGEST_LINE = 20_000
_MOST_NAMES = 32
_SIGIL = re.compile(r'"[^"]*"|;.*|[%!][-\w$.]++|(?P<sigil>[@$](?!"))')
_HAS_CALLEE = re.compile(r"(?:^|\s)(?:define|declare|call|invoke)\s[^@]*$")
_WORD = re.compile(
    r"operator(?:\(\)|\[\]|[-+*/%^&|~!=<>]++(?: (?=<))?)|(?:vtable|typeinfo(?: name)?|guard variable) for "
    r"|[-\w$.~']++|::|(?<=\)) (?:const|volatile|&&?|\(\.[\w.]++\)|\[clone [\w.]++\])(?!\w)"
)
_RESULT_TYPE_GOES_ON = re.compile(r"[ *&]++(?=[\w(])")
_BRACKET = re.compile(r"[(<\[{}\]>)]")
_END_OF_NAME = re.compile(r"[>)](?: const)? ?[=(]")


def parse_demangled(line: str, parser: Parser) -> Statement | None:
    """None if the line has no such name, or does not parse even so."""
    spans = list(_names(line))
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += (line[done:start], f'"{line[start:end]}"')
        done = end
    quoted = parser.parse("".join((*pieces, line[done:]))) if spans else None
    if quoted is None:
        return None
    written = {f'"{line[start:end]}"': line[start:end] for start, end in spans}
    holes = [written.get(hole, hole) for hole in quoted.holes]
    is_same_text = sum(map(len, quoted.holes)) - sum(map(len, holes)) == 2 * len(spans)
    # What is kept for the shape holds for quoted names only, so this statement gets a shape of its own.
    return Statement(line, copy(quoted.shape), holes) if is_same_text else None


def demangled_keys(text: str) -> Iterator[str]:
    """Each such name in the text, with its sigil."""
    for line in text.splitlines() if len(text) <= _LONGEST_LINE and _may_have_names(text) else ():
        yield from (line[start - 1 : end] for start, end in _names(line))


def _may_have_names(text: str) -> bool:
    return "::" in text or " for " in text or bool(_END_OF_NAME.search(text))


def _names(line: str) -> Iterator[tuple[int, int]]:
    """Where they start and end, without their sigils."""
    position = 0
    allowance = _MOST_NAMES if len(line) <= _LONGEST_LINE else 0
    while allowance and (found := _SIGIL.search(line, position)):
        position = start = found.end()
        if found["sigil"]:
            allowance -= 1
            is_callee = bool(_HAS_CALLEE.search(line, 0, start - 1))
            position = _end_of_name(line, start, is_callee, with_result=True)
            # Only a template's name starts with its result type, so elsewhere a space ends the name.
            if ">(" not in line[start:position]:
                position = _end_of_name(line, start, is_callee, with_result=False)
            if any(mark in line[start:position] for mark in ("(", "<", "::", " for ")):
                yield start, position


def _end_of_name(line: str, start: int, is_callee: bool, with_result: bool) -> int:
    """In `@void fill<int>(int*)(ptr %p)`, the last parentheses are those of the IR, and not of the name."""
    position, last_parentheses = start, -1
    while position < len(line):
        if word := _WORD.match(line, position):
            position = word.end()
        elif line[position] in "(<[{" and (end := _end_of_brackets(line, position)):
            is_namespace = line.startswith("(anonymous namespace)", position)
            last_parentheses = position if line[position] == "(" and not is_namespace else last_parentheses
            position = end
        elif with_result and last_parentheses < 0 and (gap := _RESULT_TYPE_GOES_ON.match(line, position)):
            position = gap.end()
        else:
            break
    return max(start, last_parentheses) if is_callee else position


def _end_of_brackets(line: str, start: int) -> int | None:
    depth = 0
    for bracket in _BRACKET.finditer(line, start):
        depth += 1 if bracket[0] in "(<[{" else -1
        if not depth:
            return bracket.end()
    return None
