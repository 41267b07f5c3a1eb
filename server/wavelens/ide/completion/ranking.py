"""Completion of values, labels, globals, intrinsics, opcodes and types, and in FileCheck's directives."""

import re
from collections.abc import Callable, Iterable, Iterator
from heapq import nsmallest
from typing import NamedTuple

from wavelens.engine.analyzer import Analyzer
from wavelens.engine.steps import Steps
from wavelens.ide.completion.candidates import Candidate, Candidates, Item, ItemKind
from wavelens.ide.completion.checks import check_candidates
from wavelens.ide.completion.typing_context import Context, Slot, context_at
from wavelens.syntax.lexing import Word, kind_of_word
from wavelens.text.span import Span

MOST_ITEMS = 200

_CANDIDATES_PER_STEP = 256
_WORD_KINDS = {Word.TYPE: ItemKind.TYPE, Word.CONSTANT: ItemKind.CONSTANT, Word.KEYWORD: ItemKind.KEYWORD}


class Completions(NamedTuple):
    span: Span
    """What an item replaces."""
    items: list[Item]
    """The best first."""
    is_incomplete: bool
    """More would match, so ask again after the next keystroke."""


def complete(analyzer: Analyzer, line: int, column: int) -> Steps[Completions | None]:
    document = analyzer.document
    if in_check := check_candidates(document, line, column):
        span, candidates = in_check
        written = document.buffer.slice(span)
        return (yield from _ranked([candidates], span, written[: column - span.column], written))
    context = context_at(document, line, column)
    if context is None or document.segment_at(line).opens:
        return None
    groups = _groups(context, Candidates(analyzer, context))
    return (yield from _ranked(groups, context.span, context.typed, document.buffer.slice(context.span)))


def _ranked(
    groups: Iterable[Iterable[Candidate]], span: Span, typed: str, written: str
) -> Steps[Completions]:
    """`typed` is the part of what is `written` in the span that comes before the cursor."""
    closeness, exact = _closeness_to(typed), None
    ranked: list[tuple[int, int, tuple[int, ...], int, Candidate]] = []
    for group, candidates in enumerate(groups):
        for index, candidate in enumerate(candidates):
            if index % _CANDIDATES_PER_STEP == 0:
                yield
                ranked = nsmallest(MOST_ITEMS + 1, ranked)
            if candidate.name == written and (item := candidate.describe()):
                exact = exact or item
            elif (distance := closeness(candidate.name)) is not None:
                ranked.append((distance, group, candidate.rank, index, candidate))
    items = _as_written(exact or (_reserved_word(written, [each[-1].name for each in ranked])))
    room = MOST_ITEMS - len(items)
    for *_, candidate in nsmallest(room, ranked):
        if item := candidate.describe():
            items.append(item)
        yield
    return Completions(span, items, len(ranked) > room)


def _as_written(exact: Item | None) -> list[Item]:
    """What is written in full comes first, so that accepting the list's first item changes nothing."""
    if exact is None:
        return []
    with_type = [exact._replace(label=exact.text)] if exact.text else []
    return [exact._replace(text=None, is_exact=True), *with_type]


def _reserved_word(written: str, offered: list[str]) -> Item | None:
    """`i4` and `undef` are complete too, though they are never offered. `i6` is on its way to `i64`."""
    if not (offered and written.isascii() and written.isidentifier()):
        return None
    kind = _WORD_KINDS.get(kind_of_word(written))
    if kind is ItemKind.TYPE and any(each.startswith(written) for each in offered):
        return None
    return Item(written, kind) if kind else None


def _groups(context: Context, offer: Candidates) -> Iterator[Iterable[Candidate]]:
    """The kinds of candidate that fit at the cursor, in the order in which to show them."""
    slot, type = context.slot()
    typed = context.typed
    sigil = "" if not typed or typed[0].isalpha() or typed[0] == "_" else typed[0]
    if sigil == "#":
        yield offer.module_level("#")
    elif slot is Slot.LABEL and sigil in ("", "%"):
        yield offer.labels()
    elif slot is Slot.CALLEE:
        if sigil in ("", "@"):
            yield offer.module_level("@")
            yield offer.intrinsics()
        elif sigil == "%":
            yield offer.values("ptr")
    elif sigil == "@" and (slot is not Slot.STATEMENT):
        if context.opcode not in ("define", "declare"):
            yield offer.module_level("@")
        if context.opcode == "declare" or slot is Slot.TYPE:
            yield offer.intrinsics()
    elif slot is Slot.VALUE and sigil in ("", "%"):
        yield offer.values(type)
        if not sigil:
            yield offer.constants(type)
            yield offer.module_level("@") if (type or "").startswith("ptr") else ()
    elif slot in (Slot.TYPE, Slot.OPERAND) and sigil in ("", "%"):
        if not sigil:
            yield offer.types()
        elif slot is Slot.OPERAND:
            yield offer.values(None, with_type=True)
        yield offer.module_level("%")
    elif not sigil:
        yield offer.keywords(slot)


def _closeness_to(typed: str) -> Callable[[str], int | None]:
    """0 for a name that holds what was typed, 1 for one that has its characters in order, else None."""
    wanted = typed.lstrip("%@#").strip('"').lower()
    scattered = re.compile("".join(f"[^{each}]*+{each}" for each in map(re.escape, wanted))).match

    def closeness(name: str) -> int | None:
        name = name.lower()
        return 0 if wanted in name else 1 if scattered(name) else None

    return closeness
