import re
from itertools import islice
from random import Random

import pytest

from tests.support.cursor import MODULE
from tests.support.engine import analyzer_of
from tests.support.tokens import token_rows
from wavelens.ide.semantic_tokens import encoded_tokens
from wavelens.syntax import segment_colours
from wavelens.syntax.colouring import DECLARATION, DIVERGENT, Colour
from wavelens.text.span import Edit, Span

LOOP = """\
define amdgpu_kernel void @f(ptr %out) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %tid
  br i1 %done, label %exit, label %loop
exit:
  store i32 %next, ptr %out
  ret void
}
"""
FREE_FORM = """\
/* a comment
  %x = over lines */ @s = constant [3 x i8] c"a
b" ; RUN: none
define void @f() { a: br label %b /* one
two */ b: ret void }
/* open
"""


def tokens(text, *lines):
    analyzer = analyzer_of(text)
    return [
        (line, analyzer.document.buffer.line(line)[column : column + length], Colour(colour), modifiers)
        for line, row in token_rows(analyzer, *lines)
        for column, length, colour, modifiers in row
    ]


def coloured(text, line=0):
    return " ".join(f"{word}/{colour.name.lower()}" for _, word, colour, _ in tokens(text, line, line))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("%pair = type", "%pair/struct type/keyword i32/type %inner/struct"),
        ("$shared", "$shared/namespace comdat/modifier any/modifier"),
        ("@shared", "@shared/variable global/keyword i32/type 0/number comdat/modifier"),
        ("define i32 @other", "define/keyword i32/type @other/function i32/type %sum/parameter"),
        (
            "  %field",
            "%field/variable getelementptr/keyword %pair/struct ptr/type %pair/parameter "
            "i32/type 0/number i32/type 1/number",
        ),
        ("    i32 1, label", "i32/type 1/number label/type %exit/label"),
        ("exit: ;", "exit/label ; preds = %entry/comment"),
        ("attributes", "attributes/keyword #0/decorator nounwind/modifier"),
        (
            "!0 =",
            "!0/decorator distinct/keyword !DICompileUnit/decorator language/property DW_LANG_C/enum_member "
            "file/property !1/decorator",
        ),
        ("!2 =", '!2/decorator !/decorator i32/type 2/number !"Debug Info Version"/string i32/type 3/number'),
    ],
)
def test_colours(start, expected):
    line = next(number for number, line in enumerate(MODULE.splitlines()) if line.startswith(start))
    assert coloured(MODULE, line) == expected


@pytest.mark.parametrize("number", ["-1", "1.5e+10", "0xH3C00", "f0x3FB8AA3B", "0x1.0p-32", "+inf", "u0xFF"])
def test_numbers(number):
    assert tokens(f"@g = global float {number}")[-1][1:3] == (number, Colour.NUMBER)


@pytest.mark.parametrize(
    ("comment", "prefixes"),
    [
        ("; RUN: llc %s", ["RUN:"]),
        (";; GFX9-NEXT: ret", ["GFX9-NEXT:"]),
        ("; gfx9-LABEL:", ["gfx9-LABEL:"]),
        ("; wavelens: mcpu=gfx942", ["wavelens:"]),
        ("; Function Attrs: cold", []),
        ("; Note: prose", []),
    ],
)
def test_comment_prefixes(comment, prefixes):
    assert [word for _, word, colour, _ in tokens(comment) if colour is Colour.MACRO] == prefixes


def test_divergent_values_and_uses_beyond_a_divergent_exit():
    divergent = [(line, word) for line, word, _, modifiers in tokens(LOOP) if modifiers & DIVERGENT]
    assert divergent == [(2, "%tid"), (7, "%done"), (7, "%tid"), (8, "%done"), (10, "%next")]


def test_nothing_is_divergent_on_another_target():
    assert not any(each[3] & DIVERGENT for each in tokens(f'target triple = "x86_64-linux"\n{LOOP}'))


def test_definitions_are_marked():
    declared = [word for _, word, _, modifiers in tokens(LOOP) if modifiers & DECLARATION]
    assert declared == ["@f", "%out", "entry", "%tid", "loop", "%i", "%next", "%done", "exit"]


def test_comments_and_strings_are_cut_at_line_ends():
    assert [coloured(FREE_FORM, line) for line in (0, 2, 4, 5)] == [
        "/* a comment/comment",
        'b"/string ; /comment RUN:/macro  none/comment',
        "two *//comment b/label ret/keyword void/type",
        "/* open/comment",
    ]


def test_a_broken_statement_is_coloured_too():
    text = LOOP.replace("label %exit, label %loop", "label %exit, ")
    assert coloured(text, 8) == "br/keyword i1/type %done/variable label/type %exit/label"


def test_a_section_that_is_not_ir_is_left_alone():
    assert [word for _, word, *_ in tokens(";--- a.txt\nadd i32\n")] == [";--- a.txt"]


@pytest.mark.parametrize(
    "text", [MODULE, LOOP.replace("\n", "\r\n"), FREE_FORM], ids=["module", "crlf", "free"]
)
def test_a_range_is_that_part_of_the_whole(text):
    whole = tokens(text)
    for first in range(text.count("\n") + 2):
        assert tokens(text, first, first + 2) == [each for each in whole if first <= each[0] <= first + 2]


def test_only_what_is_asked_for_or_edited_is_lexed(monkeypatch):
    body = "".join(f"  %lexed{index} = add i32 {index}, 1\n" for index in range(2000))
    analyzer = analyzer_of(f"define void @f() {{\n{body}  ret void\n}}\n")
    seen = []
    run_of = segment_colours._run_of
    monkeypatch.setattr(
        segment_colours, "_run_of", lambda each, *rest: seen.append(each) or run_of(each, *rest)
    )

    def lexed(pieces):
        seen.clear()
        list(pieces)
        return sum("%" in each.text for each in seen)

    assert lexed(encoded_tokens(analyzer, 1000, 1009)) == 10
    assert lexed(islice(encoded_tokens(analyzer), 1)) < 300
    lexed(encoded_tokens(analyzer))
    analyzer.apply(Edit(Span(7, 3, 7, 3), "x"))
    assert lexed(encoded_tokens(analyzer)) == 1


def test_columns_are_in_the_units_of_the_editor():
    analyzer = analyzer_of('@"\N{GRINNING FACE}" = global i8 0')
    for measure, length in ((len, 4), (lambda text: len(text.encode("utf-16-le")) // 2, 5)):
        numbers = ",".join(encoded_tokens(analyzer, measure=measure)).split(",")
        assert (numbers[2], numbers[6]) == (str(length), str(length + len(" = ")))


def test_only_punctuation_is_left_plain_in_real_files(corpus):
    small = [path for path in corpus.accepted() if path.stat().st_size < 40_000]
    for path in Random(7).sample(small, 40):
        analyzer = analyzer_of(corpus.read(path))
        lines = [list(line) for line in analyzer.document.buffer.lines]
        for line, row in token_rows(analyzer):
            for column, length, *_ in row:
                lines[line][column : column + length] = " " * length
        assert not re.search(r"\w", "".join(map("".join, lines))), path


def test_colouring_by_shape_agrees_with_lexing_each_statement(corpus, monkeypatch):
    small = [path for path in corpus.accepted() if path.stat().st_size < 20_000]
    texts = [MODULE, *map(corpus.read, Random(8).sample(small, 40))]
    by_shape = [list(token_rows(analyzer_of(text))) for text in texts]
    monkeypatch.setattr(segment_colours, "run_by_shape", lambda statement: None)
    assert by_shape == [list(token_rows(analyzer_of(text))) for text in texts]


@pytest.mark.parametrize("seed", range(3))
def test_kept_tokens_equal_fresh_ones_through_edits(seed):
    random, analyzer = Random(seed), analyzer_of(MODULE + LOOP)
    insertions = ["\n", "; a\n; b\n", "%", "}\n", "/*", 'target triple = "x86_64"\n']
    for _ in range(12):
        line = random.randrange(len(analyzer.document.buffer.lines) - 1)
        analyzer.apply(Edit(Span(line, 0, line + random.randrange(2), 0), random.choice(insertions)))
        assert list(token_rows(analyzer)) == list(token_rows(analyzer_of(analyzer.document.buffer.text)))
