"""Runs lark on one statement."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, UnexpectedToken
from lark.grammar import Rule
from lark.parsers.lalr_analysis import Shift
from lark.parsers.lalr_parser_state import ParserState
from platformdirs import user_cache_path

from wavelens import __version__
from wavelens.caches import bounded_cache
from wavelens.syntax.builder import StatementBuilder
from wavelens.syntax.builder_values import MalformedError
from wavelens.syntax.expectations import describe_expected
from wavelens.syntax.nodes import StatementNode

MAX_NESTING = 200

_OPENERS = frozenset({"LPAR", "LSQB", "LBRACE", "LESSTHAN", "TUPLE_OPEN", "PACKED_OPEN"})
_CLOSERS = frozenset({"RPAR", "RSQB", "RBRACE", "MORETHAN"})
_builder = StatementBuilder()


class Stop(NamedTuple):
    """Why and where parsing stopped short of a whole statement that ends with the text."""

    start: int
    end: int
    good_end: int
    """The end of the last token that fitted."""
    expected: str
    terminal: str
    """The kind of token that did not fit: `$END` at the end of the text, empty if no token is to blame."""
    depth: int
    """How many brackets were open."""


class _QuickRule(Rule):
    """Lark's own rules are hashed and compared in Python, at each reduction. That is an eighth of a parse."""

    __slots__ = ()
    __hash__ = object.__hash__
    __eq__ = object.__eq__


class _UnexpectedCharacter(Exception):
    def __init__(self, at: int) -> None:
        self.at = at


def parse(text: str, start: int = 0, end: int | None = None) -> StatementNode | Stop:
    """Parses the text from `start`, which must hold exactly one statement."""
    end = len(text) if end is None else end
    _builder.reset()
    state = _initial_state().copy(deepcopy_values=False)
    good_end, depth, last = start, 0, ""
    # The state before a token was fed tells what was expected; lark's own has already been reduced.
    stack = list(state.state_stack)
    try:
        for token in _tokens(text, start, end):
            state.feed_token(token)
            stack[:] = state.state_stack
            last = token.type
            if last in _OPENERS:
                depth += 2 if last == "PACKED_OPEN" else 1
                if depth > MAX_NESTING:
                    limit = f"brackets are nested more than {MAX_NESTING} deep, which is the limit"
                    return Stop(*_extent(token), good_end, limit, "", depth)
            elif last in _CLOSERS:
                depth -= 1
            good_end = token.end_pos or 0
        node: StatementNode = state.feed_token(Token("$END", "", good_end, end_pos=good_end), is_end=True)
    except UnexpectedToken as error:
        return Stop(*_extent(error.token), good_end, _expected(tuple(stack)), error.token.type, depth)
    except _UnexpectedCharacter as error:
        return Stop(error.at, error.at + 1, good_end, _expected(tuple(stack)), "$CHARACTER", depth)
    except MalformedError as error:
        return Stop(error.where.start, error.where.end, good_end, str(error), "", depth)
    return node


def starts_statement(terminal: str) -> bool:
    state = _initial_state()
    return terminal in state.parse_conf.states[state.position]


def first_terminal(text: str, start: int, end: int) -> str:
    with suppress(_UnexpectedCharacter):
        return next((token.type for token in _tokens(text, start, end)), "$END")
    return "$CHARACTER"


def _extent(token: Token) -> tuple[int, int]:
    return token.start_pos or 0, token.end_pos or 0


def _tokens(text: str, start: int, end: int) -> Iterator[Token]:
    """What lark's lexer would give, in half the time: it counts no lines, and takes blanks along."""
    pattern, keywords = _lexicon()
    for found in pattern.finditer(text, start, end):
        terminal = found.lastgroup
        if terminal is None:
            return
        first, last = found.end(1), found.end()
        word = text[first:last]
        if terminal == "UNEXPECTED":
            raise _UnexpectedCharacter(first)
        # Lark's constructor takes longer than finding the token does.
        token = str.__new__(Token, word)
        token.type, token.value = keywords.get(word, terminal), word
        token.start_pos, token.end_pos = first, last
        yield token


@cache
def _lexicon() -> tuple[re.Pattern[str], dict[str, str]]:
    """A pattern for one token, and the terminals of the reserved words.

    The token starts at the first group, and the group after it names its terminal. Those are empty because
    `re` passes over an alternative at a glance only if it starts with a character, and not with a group.
    """
    lexer = _lark().parser.lexer
    keywords = {spelling: name for name, spelling in _spellings().items() if spelling.isidentifier()}
    terminals = (each for each in lexer.terminals if each.name not in keywords.values())
    patterns = {each.name: each.pattern.to_regexp() for each in terminals}
    ignored = "|".join(patterns.pop(name) for name in sorted(lexer.ignore_types))
    groups = "|".join(f"(?:{each})(?P<{name}>)" for name, each in patterns.items())
    pattern = re.compile(rf"(?:{ignored})*+()(?:{groups}|[\s\S](?P<UNEXPECTED>)|\Z)")
    return pattern, keywords


@bounded_cache(1024)
def _expected(stack: tuple[int, ...]) -> str:
    table = _initial_state().parse_conf.states
    accepted = {terminal for terminal in _spellings() if _accepts(table, list(stack), terminal)}
    return describe_expected(accepted, _spellings())


def _accepts(table: dict[int, dict[str, Any]], stack: list[int], terminal: str) -> bool:
    """Replays the reductions that a terminal would cause, to see whether it would then be taken."""
    while terminal in table[stack[-1]]:
        action, rule = table[stack[-1]][terminal]
        if action is Shift or rule.origin.name == "start":
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
    return False


@cache
def _spellings() -> dict[str, str]:
    literal = {each.name: each.pattern.value * (each.pattern.type == "str") for each in _lark().terminals}
    return {**literal, "$END": ""}


@cache
def _initial_state() -> ParserState[int]:
    state: ParserState[int] = _lark().parse_interactive("").parser_state
    callbacks: list[tuple[Any, Any]] = list(state.parse_conf.callbacks.items())
    for rule, _ in callbacks:
        rule.__class__ = _QuickRule
    state.parse_conf.callbacks = dict(callbacks)
    return state


@cache
def _lark() -> Lark:
    return Lark(
        _grammar_path().read_text(encoding="utf-8"),
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        maybe_placeholders=False,
        transformer=_builder,
        cache=_table_cache(),
    )


def _grammar_path() -> Path:
    packaged = Path(__file__).with_name("llvm.lark")
    return packaged if packaged.exists() else Path(__file__).parents[3] / "grammar" / "llvm.lark"


def _table_cache() -> str | bool:
    """Building the LALR tables takes longer than checking a kernel, so they are kept if they can be."""
    with suppress(OSError):
        folder = user_cache_path("wavelens", appauthor=False, ensure_exists=True)
        if os.access(folder, os.W_OK):
            return str(folder / f"grammar-{__version__}-{sys.implementation.cache_tag}")
    return False
