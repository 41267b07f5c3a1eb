"""Nothing of a closed file or an edited function may stay in the process-wide caches."""

import gc
from collections import Counter
from itertools import islice

import pytest

from tests.support.engine import analyzer_of
from tests.support.samples import ROOT
from wavelens.analysis.facts import Facts
from wavelens.caches import clear_caches
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fixing import fix_all
from wavelens.engine.settings import Settings
from wavelens.ide.hints import hints_between
from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction
from wavelens.syntax.statement import Shape, Statement
from wavelens.text.span import Edit, Span

ADDS = "".join(f"  %x{n} = add i32 %u, {n}\n" for n in range(2000))
FILES = {"long function": [f"define amdgpu_kernel void @f(i32 %u) {{\n{ADDS}  ret void\n}}\n"]}
for fixture in sorted((ROOT / "tests/rules/fixtures").glob("*/*.ll")):
    FILES.setdefault(fixture.parent.name, []).append(fixture.read_text(encoding="utf-8"))


@pytest.fixture(autouse=True)
def _earlier_tests_out_of_sight():
    """Scanning all that they left behind would take seconds."""
    clear_caches()
    gc.freeze()
    yield
    gc.unfreeze()


def alive(*kinds):
    gc.collect()
    return Counter(type(each).__name__ for each in gc.get_objects() if type(each) in kinds)


def used_analyzer(text):
    analyzer = Analyzer(text, Settings(mcpu="gfx1100"))
    fix_all(analyzer, unsafe=True)
    list(hints_between(analyzer, "file:///a.ll", 0, 60))
    return analyzer


@pytest.mark.parametrize("family", FILES)
def test_a_closed_file_leaves_nothing_behind(family):
    kinds = (Facts, Function, Shape, Statement)
    before = alive(*kinds)
    open_files = [used_analyzer(text) for text in FILES[family]]
    assert alive(*kinds) - before
    open_files.clear()
    clear_caches()
    assert not alive(*kinds) - before


def test_edits_do_not_pile_up_old_versions_of_functions_with_hazards():
    analyzers = [used_analyzer(text) for text in FILES["hazard"]]
    before = alive(Function)
    for analyzer in analyzers:
        for line, text in enumerate(list(analyzer.document.buffer.lines)):
            if text.lstrip().startswith("ret "):
                analyzer.apply(Edit(Span(line, 0, line, 0), " "))
        assert analyzer.results()
        analyzer.free_outdated()
    assert alive(Function) == before


def test_an_outdated_function_is_freed_without_the_collector():
    def instruction_count():
        return sum(isinstance(each, Instruction) for each in gc.get_objects())

    body = "".join(f"  %v{at + 1} = add i32 %v{at}, 1\n" for at in range(500))
    analyzer = analyzer_of(f"define i32 @f(i32 %v0) {{\n{body}  ret i32 %v500\n}}\n")
    analyzer.results()
    gc.collect()
    gc.disable()
    try:
        before = instruction_count()
        analyzer.apply(Edit(Span(1, 0, 1, 0), " "))
        assert not analyzer.results()
        assert instruction_count() == before + 501
        analyzer.free_outdated()
        assert instruction_count() == before
    finally:
        gc.enable()


def test_loading_a_large_file_frees_no_function_that_is_in_use():
    """A request, or a second pass over the backlog, may come between any two steps of the first."""
    adds = "".join(f"  %x{n} = add i32 %u, {n}\n" for n in range(250))
    text = "".join(
        f"define void @f{n}(i32 %u) {{\n{adds if n < 3 else ''}  ret void\n}}\n" for n in range(70)
    )
    for head_start in range(12):
        analyzer = analyzer_of(text)
        first, second = analyzer.work(), analyzer.work()
        list(islice(first, head_start))
        (asked_for,) = analyzer.facts_in(analyzer.document.segments[2])
        list(second), list(first)
        assert len(asked_for.function.instructions) == 251
        assert not analyzer.results()
