import pytest

from tests.support.cursor import MODULE, at_cursor, with_cursor
from wavelens.ide.navigation.symbols import symbol_at
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Instruction
from wavelens.ir.module import Definition


@pytest.mark.parametrize(
    ("needle", "key", "kind"),
    [
        ("  ‸%sum = add", "%sum", Instruction),
        ("  %sum‸ = add", "%sum", Instruction),
        ('%"s‸um"', "%sum", Instruction),
        ("(i32 %‸n, ptr", "%n", Argument),
        ("e‸xit: ;", "%exit", Block),
        ("i32 1, label %e‸xit", "%exit", Block),
        ("@kernel, %‸exit), comdat", "%exit", Block),
        ("getelementptr %‸pair", "%pair", Definition),
        ("%pair, ptr %‸pair", "%pair", Argument),
        ('@"s‸ink"', "@sink", Definition),
        (") #‸0 !dbg", "#0", Definition),
        ("!‸01", "!1", Definition),
        ("comdat($‸shared)", "$shared", Definition),
    ],
)
def test_a_name_stands_for_its_definition(needle, key, kind):
    symbol = symbol_at(*at_cursor(with_cursor(MODULE, needle)))
    assert (symbol.key, type(symbol.target)) == (key, kind)


@pytest.mark.parametrize("needle", ["; CHECK: %s‸um", "a‸dd i32 %n, %n", '"!‸1 @table"', "preds = %e‸ntry"])
def test_comments_strings_and_keywords_are_no_symbols(needle):
    assert symbol_at(*at_cursor(with_cursor(MODULE, needle))) is None


def test_a_use_knows_its_instruction_and_function():
    symbol = symbol_at(*at_cursor(with_cursor(MODULE, "i32 1, label %e‸xit")))
    assert (symbol.user.opcode, symbol.facts.function.name) == ("switch", "kernel")


def test_an_undefined_name_has_no_target():
    symbol = symbol_at(*at_cursor("define i32 @f() {\n  ret i32 %g‸one\n}"))
    assert (symbol.key, symbol.target) == ("%gone", None)


def test_two_functions_on_one_line_keep_their_names_apart():
    text = "define i8 @f(i8 %x) { ret i8 %x } define i8 @g(i8 %x) { ret i8 %‸x }"
    assert symbol_at(*at_cursor(text)).target.function.name == "g"
