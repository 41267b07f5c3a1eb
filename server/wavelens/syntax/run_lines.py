"""Reads a lit test's RUN lines into commands and flags. Nothing here runs them."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavelens.text.span import Span

_RUN = re.compile(r"\s*(?:;+|//|#)\s*RUN:")
_TOKEN = re.compile(
    r"(?P<redirection>[0-9]?>&[0-9]|&>|[0-9]?>>?|<)|(?P<separator>\|[|&]?|&&?|;)"
    r"""|(?:[^\s'"\\|&;<>]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++"""
)
_QUOTING = re.compile(r"""\\(.)|'([^']*+)'?|"((?:[^"\\]++|\\.)*+)"?""")
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\(["\\])')
_TOOL_DECORATION = re.compile(r"^.*[/\\]|^%|(?:-[0-9]+)?(?:\.exe)?$")
_FLAG = re.compile(r"--?([A-Za-z][^=]*)(?:=(.*))?", re.DOTALL)

# With these, the next word is the value when there is no `=`.
_FLAGS_WITH_A_VALUE = frozenset(
    {
        *("o", "O", "p", "passes", "filetype", "stop-after", "stop-before", "start-after", "start-before"),
        *("mtriple", "march", "mcpu", "mattr", "target", "triple", "target-cpu", "target-feature"),
        *(
            "offload-arch",
            "cuda-gpu-arch",
            "amdgpu-target",
            "global-isel-abort",
            "amdhsa-code-object-version",
        ),
        *("check-prefix", "check-prefixes", "comment-prefixes", "implicit-check-not", "input-file", "D"),
    }
)


class Word(NamedTuple):
    text: str
    """Without its quotes."""
    span: Span
    """With them. Lines count from the first one given to `read_run_lines`."""


class Flag(NamedTuple):
    name: str
    """Without its dashes."""
    value: str | None
    span: Span
    """Of the word that ends with the value, or of the flag if it has none."""


class Redirection(NamedTuple):
    operator: str
    """Such as `<`, `>`, `2>` or `2>&1`."""
    file: str | None


class Command(NamedTuple):
    """One program of a RUN line."""

    program: Word
    flags: tuple[Flag, ...]
    operands: tuple[Word, ...]
    redirections: tuple[Redirection, ...]
    expects_failure: bool
    """It stands after `not`."""
    expects_crash: bool
    """It stands after `not --crash`."""
    follows: str | None
    """What joins it to the command before: `|`, `&&` and so on."""

    @property
    def tool(self) -> str:
        """The program without its folder or version: `llc` for `/usr/bin/llc-22`."""
        return _TOOL_DECORATION.sub("", self.program.text)

    def has(self, *names: str) -> bool:
        return any(flag.name in names for flag in self.flags)

    def values(self, *names: str) -> list[str]:
        return [flag.value for flag in self.flags if flag.name in names and flag.value is not None]


class RunLine(NamedTuple):
    """With the lines that continue it after a backslash."""

    number: int
    """1 for the file's first. Unlike its place, this is unchanged by edits to the code."""
    span: Span
    commands: tuple[Command, ...]

    def runs(self, tool: str) -> bool:
        return any(command.tool == tool for command in self.commands)


class _Token(NamedTuple):
    kind: str | None
    """`redirection`, `separator`, or None for a word."""
    word: Word


def read_run_lines(lines: Iterable[str]) -> list[RunLine]:
    """Other lines are passed over, so these may be a whole file's or only its directives."""
    return [
        RunLine(number, span, tuple(_commands(tokens)))
        for number, (span, tokens) in enumerate(_joined_lines(lines), 1)
    ]


def _joined_lines(lines: Iterable[str]) -> Iterator[tuple[Span, list[_Token]]]:
    span: Span | None = None
    tokens: list[_Token] = []
    for number, line in enumerate(lines):
        marker = _RUN.match(line) if "RUN:" in line else None
        if marker is None:
            continue
        text = line.rstrip()
        start = span[:2] if span else (number, marker.end() - len("RUN:"))
        span = Span(*start, number, len(text))
        for found in _TOKEN.finditer(text.removesuffix("\\"), marker.end()):
            word = Word(_unquoted(found[0]), Span(number, found.start(), number, found.end()))
            tokens.append(_Token(found.lastgroup, word))
        if not text.endswith("\\"):
            yield span, tokens
            span, tokens = None, []
    if span:
        yield span, tokens


def _unquoted(word: str) -> str:
    def content(part: re.Match[str]) -> str:
        escaped, single_quoted, double_quoted = part.groups("")
        return escaped + single_quoted + _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", double_quoted)

    return _QUOTING.sub(content, word)


def _commands(tokens: list[_Token]) -> Iterator[Command]:
    start, follows = 0, None
    separators = [index for index, token in enumerate(tokens) if token.kind == "separator"]
    for stop in (*separators, len(tokens)):
        if command := _command(tokens[start:stop], follows):
            yield command
        if stop < len(tokens):
            start, follows = stop + 1, tokens[stop].word.text


def _command(tokens: list[_Token], follows: str | None) -> Command | None:
    words, redirections = [], []
    remaining = iter(tokens)
    for kind, word in remaining:
        if kind is None:
            words.append(word)
        else:
            file = None if ">&" in word.text else next(remaining, None)
            redirections.append(Redirection(word.text, file.word.text if file else None))
    texts = [word.text for word in words[:2]]
    expects_failure, expects_crash = texts[:1] == ["not"], texts == ["not", "--crash"]
    if expects_failure:
        words = words[2:] if expects_crash else words[1:]
    if not words:
        return None
    flags, operands = _flags_and_operands(words[1:])
    return Command(words[0], flags, operands, tuple(redirections), expects_failure, expects_crash, follows)


def _flags_and_operands(words: list[Word]) -> tuple[tuple[Flag, ...], tuple[Word, ...]]:
    flags, operands = [], []
    # clang passes a flag to its own front end by putting -Xclang before each of its words.
    remaining = (word for word in words if word.text != "-Xclang")
    for word in remaining:
        found = _FLAG.fullmatch(word.text.removeprefix("-Xclang="))
        if found is None:
            operands.append(word)
        elif found[2] is None and found[1] in _FLAGS_WITH_A_VALUE and (value := next(remaining, None)):
            flags.append(Flag(found[1], value.text.removeprefix("-Xclang="), value.span))
        else:
            flags.append(Flag(found[1], found[2], word.span))
    return tuple(flags), tuple(operands)
