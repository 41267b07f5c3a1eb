import pytest

from tests.support.engine import analyzer_of
from tests.support.samples import WATERFALL, line_of
from wavelens.engine.settings import Hints
from wavelens.ide.hints import hints_between

NONE = {
    "sources": False,
    "branches": False,
    "loop_exits": False,
    "immediates": False,
    "floats": False,
    "memory": False,
}


def hints(text, first=0, last=999, mcpu=None, **wanted):
    """Each as the word before it, and its label."""
    analyzer = analyzer_of(text, mcpu=mcpu, hints=Hints(**wanted))
    found = [hint for some in hints_between(analyzer, "file:///a.ll", first, last) for hint in some]
    return [(text.split("\n")[hint.line][: hint.column].split()[-1], hint.label) for hint in found]


KINDS = {
    "sources": ("%tid", "divergent"),
    "branches": ("%search", "divergent branch"),
    "loop_exits": ("%i", "leaves divergent loop"),
    "immediates": ("1", "glc"),
    "floats": ("0x3FF7154760000000", "1.442695"),
}


def test_few_by_default():
    assert hints(WATERFALL) == list(KINDS.values())
    assert hints(WATERFALL, enabled=False) == []


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_has_its_setting(kind):
    assert hints(WATERFALL, **NONE | {kind: True}) == [KINDS[kind]]


def test_all_values():
    found = dict(hints(WATERFALL, **NONE, all_values=True))
    assert (len(found), found["%keys"], found["%next"], found["%x"]) == (
        14,
        "uniform",
        "uniform",
        "divergent",
    )


def test_only_the_lines_asked_for():
    line = line_of(WATERFALL, "br i1") - 1
    assert hints(WATERFALL, line, line) == [KINDS["branches"]]


@pytest.mark.parametrize(
    ("mcpu", "labels"), [("gfx900", ["lgkmcnt(0)"]), ("gfx1100", ["vmcnt(48) lgkmcnt(7)"]), (None, [])]
)
def test_immediates_follow_the_gpu(mcpu, labels):
    text = "define void @f() {\n  call void @llvm.amdgcn.s.waitcnt(i32 49279)\n  ret void\n}\n"
    assert [label for _, label in hints(text, mcpu=mcpu)] == labels
