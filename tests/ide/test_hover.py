import re

import pytest
from markdown_it import MarkdownIt

from tests.support.engine import analyzer_of
from tests.support.samples import ROW_SHARE, TENSOR_COPY, WATERFALL, line_of
from wavelens.ide.hints import hints_between
from wavelens.ide.hover import hover_at

URI = "file:///a%20(1).ll"


def hover(text, needle, **settings):
    """`needle` has a | where the cursor is."""
    before = text[: text.index(needle.replace("|", "")) + needle.index("|")].split("\n")
    found = hover_at(analyzer_of(text, **settings), URI, len(before) - 1, len(before[-1]))
    return found and found.markdown


def test_a_finding_shows_its_reason_and_this_very_rewrite():
    text = hover(TENSOR_COPY, "c|all void @llvm.amdgcn.tensor.store")
    assert "The short encoding reads absent groups as zero" in text
    [diff] = re.findall(r"```diff\n(.*?)\n```", text, re.DOTALL)
    assert diff.splitlines() == [
        "- "
        + TENSOR_COPY.splitlines()[line_of(TENSOR_COPY, "call void @llvm.amdgcn.tensor.store") - 1].strip(),
        "+ call void @llvm.amdgcn.tensor.store.from.lds.d2(<4 x i32> %destination, <8 x i32> %shape, i32 0)",
        "+ declare void @llvm.amdgcn.tensor.store.from.lds.d2(<4 x i32>, <8 x i32>, i32)",
    ]


def test_a_divergent_value_shows_its_type_and_a_linked_chain():
    text = hover(WATERFALL, "%desc|riptor =")
    assert text.startswith("```llvm\n<4 x i32> %descriptor\n```\n\n**Divergent.**")
    steps = ["%descriptor =", "%row =", "br i1", "%hit =", "%tid ="]
    assert re.findall(r"\]\((.*?)\)", text) == [
        f"file:///a%20%281%29.ll#L{line_of(WATERFALL, each)}" for each in steps
    ]


@pytest.mark.parametrize(
    ("text", "needle", "words"),
    [
        (WATERFALL, "add i32 %|i", "**Uniform.**"),
        (WATERFALL, "%table, i32 %|i", "Uniform where it is defined, but divergent here"),
        (WATERFALL, "%t|id =", "**Known bits:** 0 to 1023."),
        (WATERFALL, "b|r i1", "**Divergent branch**"),
        (WATERFALL, "sea|rch:", "Lanes leave this loop in different iterations"),
        (WATERFALL, "#|0 {", 'attributes #0 = { "target-cpu"="gfx1100" }'),
        (WATERFALL, "0x3F|F7", "1.442695"),
        (WATERFALL, "i32 0, i32 |1)", "glc"),
        (ROW_SHARE, "@llvm.amdgcn.read|lane", "must be uniform"),
        (WATERFALL, "@llvm.amdgcn.raw.buf|fer", "`%rsrc` and `%soffset` must be uniform"),
        ("define void @f(i32 %x) !a !12 {\n  ret void\n}\n!12 = !{i32 7}", "!1|2 {", "!12 = !{i32 7}"),
        ("define void @f(i32 %x) {\n  ret void\n}", "%|x", "**Assumed divergent.**"),
        ("define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}", "%|y =", "With inreg on `%x`"),
    ],
    ids=lambda each: each if "\n" not in each else "",
)
def test_says(text, needle, words):
    assert words in hover(text, needle)


def test_another_target_gets_types_but_no_verdicts():
    assert (
        hover('target triple = "x86_64"\ndefine void @f(i32 %x) {\n  ret void\n}', "%|x")
        == "```llvm\ni32 %x\n```"
    )


def test_a_long_chain_is_cut_in_the_middle():
    chain = "".join(f"  %v{n + 1} = add i32 %v{n}, 1\n" for n in range(99))
    text = hover(f"define amdgpu_ps void @f(i32 %v0) {{\n{chain}  ret void\n}}", "%v9|9 =")
    assert re.findall(r"(?m)^(\d+)\.", text) == [*"12345", "96", "97", "98", "99", "100"]
    assert "90 more steps" in text


@pytest.mark.parametrize(
    "name", ["` [x](command:y) <img src=z> `", "``` ![x](y)", "`` **x** $(bug) www.example.org"]
)
def test_names_from_the_file_stay_text(name):
    text = (
        WATERFALL.replace("%tid", f'%"{name}"')
        .replace("%search", f'%"{name}2"')
        .replace("search:", f'"{name}2":')
    )
    analyzer = analyzer_of(text)
    hovers = [
        hover_at(analyzer, URI, line, column)
        for line, content in enumerate(text.split("\n"))
        for column in range(0, len(content), 4)
    ]
    tooltips = [hint.tooltip for hints in hints_between(analyzer, URI, 0, 99) for hint in hints]
    renderer = MarkdownIt()
    renderer.validateLink = lambda _: True
    html = renderer.render("\n\n".join({*tooltips, *(each.markdown for each in hovers if each)}))
    assert "<img" not in html
    assert "<strong>x" not in html
    assert {link.partition("#")[0] for link in re.findall(r'href="(.*?)"', html)} == {
        "file:///a%20%281%29.ll"
    }
