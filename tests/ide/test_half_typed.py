"""No feature may fail at any position of any text."""

from contextlib import suppress
from itertools import chain, pairwise
from random import Random

import pytest

from tests.support.cursor import MODULE
from tests.support.engine import analyzer_of
from tests.support.tokens import token_rows
from wavelens.engine.steps import finish
from wavelens.ide.completion import complete
from wavelens.ide.completion.signatures import signature_help
from wavelens.ide.navigation.occurrences import definition_at, highlights_at, references_at
from wavelens.ide.rename import RenameError, prepare_rename, rename
from wavelens.ide.rename.renumbering import renumber
from wavelens.ide.structure import entries, folds
from wavelens.text.span import Edit, Span

NUMBERED = (
    "define i8 @n(i8, i8 %1) {\n  add i8 %0, 1\n  br label %4\n4:\n  %5 = phi i8 [ %3, %2 ]\n  ret i8 %5\n}\n"
)
DEBRIS = [
    *'%@!#$"(){}[]<>,=:; \n\r\f\0é😀\ud800',
    *(
        "",
        "",
        "",
        "/*",
        "*/",
        "%3 = ",
        "4:",
        "%4",
        '%""',
        "label ",
        "phi i8 [",
        "call void @sink(",
        "define ",
    ),
    *("blockaddress(", "\n;--- b.ll\n", "\n;--- b.txt\n", "\r\n", "ptr addrspace(", "}\n"),
]


def check_position(analyzer, line, column):
    buffer = analyzer.document.buffer
    spans = [
        each.span for find in (references_at, highlights_at) for each in finish(find(analyzer, line, column))
    ]
    spans += filter(None, [definition_at(analyzer, line, column)])
    if found := finish(complete(analyzer, line, column)):
        assert found.span.touches(line, column)
        spans.append(found.span)
    signature_help(analyzer, line, column)
    buffer.edited(renumber(analyzer, line))
    with suppress(RenameError):
        spans.append(prepare_rename(analyzer, line, column).span)
        buffer.edited(finish(rename(analyzer, line, column, "77" if column % 3 == 0 else "new")))
    assert spans == [buffer.clamp(span) for span in spans]


def check_document(analyzer):
    buffer = analyzer.document.buffer
    tokens = [(line, *token[:2]) for line, row in token_rows(analyzer) for token in row]
    assert all(0 <= column < column + length <= len(buffer.line(line)) for line, column, length in tokens)
    assert all((line, column + length) <= after[:2] for (line, column, length), after in pairwise(tokens))
    for top in chain.from_iterable(entries(analyzer)):
        for entry in (top, *top.children):
            assert top.span[:2] <= entry.span[:2] <= entry.name_span[:2]
            assert entry.name_span[2:] <= entry.span[2:] <= top.span[2:]
    assert all(fold.last_line < len(buffer.lines) for fold in chain.from_iterable(folds(analyzer)))


@pytest.mark.parametrize("seed", range(40))
def test_broken_edits(seed):
    random = Random(seed)
    analyzer = analyzer_of(NUMBERED if seed % 2 else MODULE)
    buffer = analyzer.document.buffer
    for _ in range(8):
        line = random.randrange(len(buffer.lines))
        column = random.randint(0, len(buffer.line(line)))
        removed = Span(line, column, line, column + random.choice([0, 0, 1, 5, 200]))
        analyzer.apply(Edit(buffer.clamp(removed), random.choice(DEBRIS)))
        check_document(analyzer)
        for near in (line, line, line, line + 1, random.randrange(len(buffer.lines))):
            check_position(
                analyzer, *buffer.clamp(Span(near, random.randint(0, len(buffer.line(near))), 999, 0))[:2]
            )


@pytest.mark.parametrize(
    "text", [NUMBERED, MODULE[MODULE.index("define") : MODULE.index("attributes")]], ids=len
)
def test_typing_a_function_from_nothing(text):
    analyzer = analyzer_of("")
    buffer = analyzer.document.buffer
    for character in text:
        end = len(buffer.lines) - 1, len(buffer.lines[-1])
        check_position(analyzer, *end)
        analyzer.apply(Edit(Span(*end, *end), character))
    check_document(analyzer)
