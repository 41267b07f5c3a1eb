"""Makes one small mistake in valid IR, of the kinds that people make."""

import re

_TYPES = ["i1", "i8", "i16", "i32", "i64", "half", "float", "double", "ptr", "ptr addrspace(1)", "<2 x i32>"]
_OPCODES = [
    ["add", "sub", "mul", "and", "or", "shl", "lshr", "fadd", "fmul", "fsub"],
    ["trunc", "zext", "sext", "bitcast", "fpext", "fptrunc", "sitofp", "fptoui", "ptrtoint", "addrspacecast"],
]
_LITERALS = ["0", "7", "1.0", "true", "null", "poison", "zeroinitializer", "0xH3C00"]
_LOCAL = r"%[-\w.$]+"
_TYPE = r"\b(?:i\d+|half|float|double|ptr(?: addrspace\(\d+\))?)(?!\w)|<\d+ x \w+>"


def mutate(text, random):
    """The kind of mistake, and the text with it."""
    lines = text.splitlines(keepends=True)
    code = [number for number, line in enumerate(lines) if line.partition(";")[0].strip()]
    while True:
        change = random.choice(_CHANGES)
        for _ in range(30):
            copy = lines.copy()
            change(copy, random.choice(code), random)
            if copy != lines:
                return change.__name__.lstrip("_"), "".join(copy)


def _substitute(lines, at, random, pattern, new):
    found = list(re.finditer(pattern, lines[at].partition(";")[0]))
    if found:
        match = random.choice(found)
        lines[at] = lines[at][: match.start()] + new(match[0]) + lines[at][match.end() :]


def _nearby(lines, at, pattern):
    return re.findall(pattern, "".join(line.partition(";")[0] for line in lines[max(0, at - 12) : at + 12]))


def _misspell_name(lines, at, random):
    _substitute(lines, at, random, r"[%@!][-\w.$]+|^[\w.]+(?=:)", lambda name: name + "7")


def _other_local(lines, at, random):
    _substitute(lines, at, random, _LOCAL, lambda _: random.choice(_nearby(lines, at, _LOCAL)))


def _other_label(lines, at, random):
    pattern = rf"(?<=label ){_LOCAL}|{_LOCAL}(?= \])"
    _substitute(lines, at, random, pattern, lambda _: random.choice(_nearby(lines, at, pattern)))


def _other_type(lines, at, random):
    _substitute(lines, at, random, _TYPE, lambda _: random.choice(_TYPES))


def _other_opcode(lines, at, random):
    group = random.choice(_OPCODES)
    _substitute(lines, at, random, rf"(?<== )(?:{'|'.join(group)})\b", lambda _: random.choice(group))


def _other_literal(lines, at, random):
    pattern = rf"(?<!align)(?<= )(?:-?\d[\w.+]*|{_LOCAL})(?=[,)\n])"
    _substitute(lines, at, random, pattern, lambda _: random.choice(_LITERALS))


def _drop_token(lines, at, random):
    _substitute(lines, at, random, r"[%@!]?[-\w.$]+|[,=:()\[\]{}]", lambda _: "")


def _drop_line(lines, at, random):
    del lines[at]


def _repeat_line(lines, at, random):
    lines.insert(at, lines[at])


def _move_line(lines, at, random):
    if lines[at].startswith(" "):
        lines.insert(max(0, at + random.randint(-6, 6)), lines.pop(at))


_CHANGES = [
    _misspell_name,
    _other_local,
    _other_label,
    _other_type,
    _other_opcode,
    _other_literal,
    _drop_token,
    _drop_line,
    _repeat_line,
    _move_line,
]
