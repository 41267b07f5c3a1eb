import pytest

from tests.support.cursor import MODULE, at_cursor, bracketed, with_cursor
from wavelens.engine.steps import finish
from wavelens.ide.navigation.occurrences import definition_at, highlights_at, references_at


def references(marked, find=references_at):
    analyzer, *cursor = at_cursor(marked)
    return bracketed(analyzer, [span for span, _ in finish(find(analyzer, *cursor))])


def definition(marked):
    analyzer, *cursor = at_cursor(marked)
    [line] = bracketed(analyzer, [definition_at(analyzer, *cursor)])
    return line


@pytest.mark.parametrize(
    ("needle", "expected"),
    [
        ("[ %s‸um, %entry ]", "«%sum» = add i32 %n, %n"),
        ("ret i32 %s‸um", "define i32 @other(i32 «%sum») {"),
        ("store ptr blockaddress(@kernel, %e‸xit)", "«exit»: ; preds = %entry"),
        ("byval(%p‸air) @table", "«%pair» = type { i32, %inner }"),
        (") #‸0, !dbg", "attributes «#0» = { nounwind }"),
        ("!dbg !‸5", "«!5» = !DILocation(line: 1, scope: !3)"),
        ("comdat($s‸hared)", "«$shared» = comdat any"),
    ],
)
def test_definition(needle, expected):
    assert definition(with_cursor(MODULE, needle)) == expected


def test_an_implicit_number_is_defined_where_its_instruction_starts():
    assert definition("define i8 @f() {\n  add i8 1, 2\n  ret i8 %‸1\n}") == "«»add i8 1, 2"


def test_references_to_a_value_include_debug_uses_and_other_spellings():
    assert references(with_cursor(MODULE, "  %s‸um = add")) == [
        "«%sum» = add i32 %n, %n",
        "#dbg_value(i32 «%sum», !4, !DIExpression(), !5)",
        "#dbg_value(!DIArgList(i32 «%sum», i32 %n), !4,",
        'call void @"sink"(ptr byval(%pair) @table, i32 «%"sum"») #0, !dbg !5',
        "switch i32 «%sum», label %exit [",
        "%result = phi i32 [ «%sum», %entry ], [ «%sum», %entry ]",
    ]


def test_references_to_a_block_include_its_addresses():
    assert references(with_cursor(MODULE, "e‸xit: ;")) == [
        "@table = global ptr blockaddress(@kernel, «%exit»), comdat($shared)",
        "switch i32 %sum, label «%exit» [",
        "i32 1, label «%exit»",
        "«exit»: ; preds = %entry",
        "store ptr blockaddress(@kernel, «%exit»), ptr @table",
    ]


def test_a_type_is_not_the_value_of_the_same_name():
    assert references(with_cursor(MODULE, "%p‸air = type")) == [
        "«%pair» = type { i32, %inner }",
        "declare void @sink(ptr byval(«%pair»), i32) #0",
        "%field = getelementptr «%pair», ptr %pair, i32 0, i32 1",
        'call void @"sink"(ptr byval(«%pair») @table, i32 %"sum") #0, !dbg !5',
    ]


def test_a_bare_comdat_is_a_reference():
    assert references(with_cursor(MODULE, "$s‸hared = comdat"))[-1] == "@shared = global i32 0, «comdat»"


def test_the_text_filter_misses_no_spelling():
    text = '@a‸b = global i8 0\n@p = global ptr @"\\61b"\n@q = global ptr @"ab"\n@r = global ptr @abc\n'
    assert references(text) == [
        "«@ab» = global i8 0",
        '@p = global ptr «@"\\61b"»',
        '@q = global ptr «@"ab"»',
    ]


def test_each_section_is_its_own_module():
    part = "@g = global i8 0\n@p = global ptr @g\n"
    text = f";--- a.ll\n{part};--- b.ll\n{with_cursor(part, 'ptr @‸g')};--- c.ll\n{part}"
    analyzer, *cursor = at_cursor(text)
    for find in (references_at, highlights_at):
        assert [span.line for span, _ in finish(find(analyzer, *cursor))] == [4, 5]


def test_references_to_a_global_parse_only_the_segments_that_spell_it():
    idle = "".join(f"define void @idle{index}() {{\n  ret void\n}}\n" for index in range(50))
    analyzer, *cursor = at_cursor(f"@‸g = global i8 0\n{idle}define ptr @user() {{\n  ret ptr @g\n}}\n")
    assert len(finish(references_at(analyzer, *cursor))) == 2
    assert sum(segment.parsed is not None for segment in analyzer.document.segments) == 2


def test_highlights_tell_the_definition_from_the_uses():
    found = finish(highlights_at(*at_cursor(with_cursor(MODULE, "ret i32 %r‸esult"))))
    assert [is_definition for _, is_definition in found] == [True, False]


def test_undefined_names_and_broken_statements_have_references():
    text = "define void @f(i32 %a) {\n  %x = add i32 %‸b, \n  %y = add i32 %b, %a\n"
    assert references(text) == ["%x = add i32 «%b»,", "%y = add i32 «%b», %a"]


def test_a_use_of_a_duplicated_name_goes_to_the_nearest_definition():
    text = "define i8 @f() {\n  %x = add i8 1, 1\n  %x = add i8 2, 2\n  ret i8 %‸x\n}"
    assert definition(text) == "«%x» = add i8 2, 2"
