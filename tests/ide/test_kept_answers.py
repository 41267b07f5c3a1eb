"""Each feature's answer is kept for a segment, and must always equal a fresh one."""

from dataclasses import replace
from random import Random

import pytest

from tests.support.cursor import MODULE
from tests.support.engine import analyzer_of
from tests.support.samples import ROW_SHARE, WATERFALL
from wavelens.engine.steps import finish
from wavelens.ide.hints import hints_between, hints_in
from wavelens.ide.lenses import lens_title, lenses_in
from wavelens.ide.semantic_tokens import encoded_tokens
from wavelens.ide.structure import entries_in, folds_in
from wavelens.text.span import Edit, Span

URI = "file:///a.ll"
TEXT = MODULE + WATERFALL + ROW_SHARE
INSERTIONS = [
    "\n",
    "; a\n; b\n",
    "%",
    "}\n",
    'target triple = "x86_64"\n',
    'attributes #0 = { "target-cpu"="gfx900" }\n',
]


def kept(analyzer, segment):
    hints = finish(hints_in(analyzer, URI, segment))
    return hints, entries_in(analyzer, segment), folds_in(analyzer, segment), lenses_in(analyzer, segment)


def everything(analyzer):
    found = [",".join(filter(None, encoded_tokens(analyzer)))]
    for segment in analyzer.document.segments:
        hints, entries, folds, lenses = kept(analyzer, segment)
        found += [[(*hint[:3], hint.tooltip) for hint in hints], folds, lenses]
        found += [(*entry[:5], list(entry.children)) for entry in entries]
        found += [lens_title(analyzer, segment, index) for index in range(len(lenses))]
    return found


@pytest.mark.parametrize("seed", range(3))
def test_kept_answers_equal_fresh_ones_through_edits(seed):
    random, analyzer = Random(seed), analyzer_of(TEXT)
    for _ in range(12):
        line = random.randrange(len(analyzer.document.buffer.lines) - 1)
        analyzer.apply(Edit(Span(line, 0, line + random.randrange(2), 0), random.choice(INSERTIONS)))
        assert everything(analyzer) == everything(analyzer_of(analyzer.document.buffer.text))


def test_an_edit_elsewhere_redoes_nothing(monkeypatch):
    analyzer = analyzer_of(MODULE + WATERFALL)
    segment = next(each for each in analyzer.document.segments if "br i1" in "".join(each.lines))
    before = kept(analyzer, segment)
    assert all(before)
    analyzer.apply(Edit(Span(0, 1, 0, 1), " "))
    assert all(old is new for old, new in zip(before, kept(analyzer, segment), strict=True))
    monkeypatch.delattr(type(analyzer), "facts_in")
    analyzer.apply(Edit(Span(0, 0, 0, 0), "\n"))
    assert [hint.line for hint in kept(analyzer, segment)[0]] == [hint.line + 1 for hint in before[0]]


def test_a_change_of_settings_outdates_the_hints():
    analyzer = analyzer_of(WATERFALL)

    def count():
        return sum(map(len, hints_between(analyzer, URI, 0, 999)))

    before = count()
    analyzer.configure(replace(analyzer.settings, hints=replace(analyzer.settings.hints, all_values=True)))
    assert count() > before > 0
