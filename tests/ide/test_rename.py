import re
from random import Random

import pytest

from tests.support.cursor import MODULE, at_cursor, with_cursor
from tests.support.engine import analyzer_of
from tests.support.same_module import without_local_names
from wavelens.engine.steps import finish
from wavelens.ide.navigation.symbols import symbol_at
from wavelens.ide.rename import RenameError, prepare_rename, rename

IMPLICIT = """\
define i32 @f(i32, i32 %1, i32) {
  %4 = add i32 %0, %1
  mul i32 %4, %2
  br label %6
  phi i32 [ %5, %3 ], [ %8, %6 ]
  add i32 %7, 1
  br i1 true, label %6, label %9
9:
  add i32 %8, %8
  ret i32 %10
}
"""


def renamed(marked, name):
    analyzer, *cursor = at_cursor(marked)
    return analyzer.document.buffer.edited(finish(rename(analyzer, *cursor, name)))


@pytest.mark.parametrize(
    "needle", ["  %s‸um = add", "(i32 %‸n,", "e‸xit: ;", "@kernel, %e‸xit), ptr", "ptr %p‸air)"]
)
@pytest.mark.parametrize("name", ["fresh", "needs quotes", 'é "😀" \\'])
def test_a_local_rename_changes_nothing_but_the_name(llvm, needle, name):
    text = renamed(with_cursor(MODULE, needle), name)
    assert text != MODULE
    assert without_local_names(llvm, text) == without_local_names(llvm, MODULE)


@pytest.mark.parametrize(
    ("needle", "old", "new"),
    [
        ("@t‸able =", "@table", "@fresh"),
        ("@k‸ernel(", "@kernel", '@"a b"'),
        ('@"s‸ink"', "@sink", "@fresh"),
        ("%i‸nner =", "%inner", "%fresh"),
        ("%p‸air = type", "%pair", "%fresh"),
        ("attributes #‸0", "#0", "#7"),
        ("!‸01", "!1", "!70"),
        ("!dbg !‸5", "!5", "!70"),
        ("!g‸lobals", "!globals", "!fresh"),
    ],
)
def test_a_module_level_rename_changes_nothing_but_the_name(llvm, needle, old, new):
    text = renamed(with_cursor(MODULE, needle), new)
    assert new in text
    printed = without_local_names(llvm, text)
    assert (printed if new[1:].isdigit() else printed.replace(new, old)) == without_local_names(llvm, MODULE)


def test_comments_and_strings_are_left_alone():
    text = renamed(with_cursor(MODULE, "@t‸able ="), "t")
    assert [line for line in text.splitlines() if "@table" in line] == [
        "; CHECK: %sum = add i32 %n, @table #0 !1",
        '!1 = !DIFile(filename: "!1 @table", directory: "")',
    ]


@pytest.mark.parametrize(
    ("needle", "expected"),
    [
        ("$s‸hared =", "@shared = global i32 0, comdat($c)"),
        ("@s‸hared =", "@c = global i32 0, comdat($shared)"),
    ],
)
def test_a_bare_comdat_is_spelled_out(llvm, needle, expected):
    text = renamed(with_cursor(MODULE, needle), "c")
    assert expected in text
    assert llvm.complaint(text) is None


@pytest.mark.parametrize("number", range(11))
def test_naming_a_number_moves_no_other(llvm, number):
    use = re.search(rf"%{number}\b", IMPLICIT).start()
    text = renamed(f"{IMPLICIT[:use]}‸{IMPLICIT[use:]}", "named")
    assert set(re.findall(r"%(\w+)", text)) == {"named", *map(str, range(11))} - {str(number)}
    assert without_local_names(llvm, text) == without_local_names(llvm, IMPLICIT)


def test_only_the_next_implicit_number_is_written_out():
    text = renamed(with_cursor(IMPLICIT, "%‸4 ="), "sum")
    assert text == IMPLICIT.replace("%4", "%sum").replace("  mul", "  %5 = mul")


def test_a_new_label_keeps_the_line_ends_and_precedes_debug_records():
    body = "  #dbg_value(i8 %0, !1, !2, !3)\r\n  ret i8 %0\r\n}"
    text = renamed(f"define i8 @f(i8 %‸0) {{\r\n{body}", "x")
    assert text == f"define i8 @f(i8 %x) {{\r\n1:\r\n{body.replace('%0', '%x')}"


def test_a_function_on_one_line():
    text = renamed("define i8 @f() { br label %‸1 add i8 1, 2 ret i8 %2 }", "next")
    assert text == "define i8 @f() { br label %next next: %2 = add i8 1, 2 ret i8 %2 }"


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("y", "%y"),
        (" %y ", "%y"),
        ('"y"', "%y"),
        ("2y", '%"2y"'),
        ('%"7"', '%"7"'),
        ("07", "%7"),
        ("$y", "%$y"),
    ],
)
def test_spellings_of_the_new_name(typed, written):
    text = "define i8 @f() {\n  %x = add i8 1, 2\n  ret i8 %x\n}"
    assert renamed(with_cursor(text, "%‸x"), typed) == text.replace("%x", written)


def test_one_of_two_definitions_takes_only_its_own_uses():
    text = "define i8 @f() {\n  %x = add i8 1, 2\n  %‸x = add i8 %x, 2\n  ret i8 %x\n}"
    assert renamed(text, "y") == "define i8 @f() {\n  %x = add i8 1, 2\n  %y = add i8 %x, 2\n  ret i8 %y\n}"


@pytest.mark.parametrize(
    ("marked", "name", "message"),
    [
        (with_cursor(MODULE, "  %s‸um"), "n", "%n is already defined in @kernel, on line 11"),
        (with_cursor(MODULE, "  %s‸um"), '"exit"', "%exit is already defined"),
        (with_cursor(MODULE, "  %s‸um"), "%", "empty"),
        (with_cursor(MODULE, "  %s‸um"), "@g", "starts with one %"),
        (with_cursor(MODULE, "  %s‸um"), '"open', "quotes"),
        (with_cursor(MODULE, "  %s‸um"), "a\0b", "NUL"),
        (with_cursor(MODULE, "  %s‸um"), "x" * 1025, "at most 1024"),
        (with_cursor(MODULE, "  %s‸um"), "9" * 5000, "at most 2147483647"),
        (with_cursor(MODULE, "@t‸able ="), "sink", "@sink is already defined, on line 8"),
        (with_cursor(MODULE, "@t‸able ="), "3", "Give this one a name"),
        (with_cursor(MODULE, "@k‸ernel("), "llvm.mine", "reserved"),
        (with_cursor(MODULE, "@l‸lvm.amdgcn"), "mine", "must start with `llvm.`"),
        (with_cursor(MODULE, "attributes #‸0"), "name", "has a number"),
        (with_cursor(MODULE, "!‸5 ="), "name", "has a number"),
        (with_cursor(MODULE, "!‸5 ="), "!4", "already defined"),
        (with_cursor(MODULE, "!g‸lobals"), "a b", "Named metadata"),
        (with_cursor(MODULE, "r‸et i32"), "x", "no name here"),
        (with_cursor(IMPLICIT, "%‸4 ="), "20", "%5 comes after"),
        ("declare void @f() #1\nattributes #‸0 = { cold }", "1", "#1 is already used"),
        ("define i8 @f() {\n  ret i8 %g‸one\n}", "x", "%gone is not defined"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(marked, name, message):
    with pytest.raises(RenameError, match=re.escape(message)):
        renamed(marked, name)


def test_the_same_name_needs_no_edit():
    assert renamed(with_cursor(MODULE, "  %s‸um"), "%sum") == MODULE


@pytest.mark.parametrize(
    ("needle", "expected"), [("  ‸%sum", "sum"), ("e‸xit: ;", "exit"), ('@"s‸ink"', '"sink"')]
)
def test_the_name_to_edit_lacks_the_sigil(needle, expected):
    assert prepare_rename(*at_cursor(with_cursor(MODULE, needle))).text == expected


def test_random_renames_keep_real_modules_the_same(llvm, corpus):
    random = Random(5)
    small = [path for path in corpus.accepted() if path.stat().st_size < 40_000]
    renames = 0
    for path in random.sample(small, 40):
        text = corpus.read(path)
        analyzer, restored = analyzer_of(text), {}
        for attempt in range(20):
            lines = analyzer.document.buffer.lines
            line = random.randrange(len(lines))
            column = random.choice([0, *(each.end() for each in re.finditer("[%@!#]", lines[line]))])
            symbol = symbol_at(analyzer, line, column)
            if not (symbol and symbol.target) or (
                re.match(r"[@%]\d|!\D", symbol.key) and not symbol.is_local
            ):
                continue
            if symbol.key.startswith(("@llvm.", "$")) or "comdat" in text:
                continue
            name = str(900_000 + attempt) if symbol.key[0] in "!#" else f"fresh.{attempt}.name"
            for edit in reversed(finish(rename(analyzer, line, column, name))):
                analyzer.apply(edit)
            restored[symbol.key[0] + name] = symbol.key
            renames += 1
        printed = without_local_names(llvm, analyzer.document.buffer.text)
        for new, old in reversed(restored.items()):
            printed = printed.replace(new, old)
        assert printed.split() == without_local_names(llvm, text).split(), path
    assert renames > 100
