from random import Random

import pytest

from tests.support.cursor import MODULE
from tests.support.ir import document_of, function_of, functions_of, syntax_errors
from wavelens.ir.constants import FloatConstant, IntConstant, Poison, VectorConstant
from wavelens.ir.values import Unresolved
from wavelens.syntax.parser import Parser
from wavelens.text.span import Edit, Span

EVERY_INSTRUCTION = """
%pair = type { i32, [2 x float] }
define i32 @all(i32 %i, <2 x i32> %v, ptr addrspace(1) %p, %pair %s, ptr %list) personality ptr null {
  %add = add nuw nsw i32 %i, 1
  %neg = fneg fast float 1.0
  %frozen = freeze i32 %i
  %cmp = icmp samesign ult <2 x i32> %v, zeroinitializer
  %never = fcmp nnan false float 1.0, 2.0
  %cast = zext nneg i32 %i to i64
  %pick = select i1 true, i32 %i, i32 0
  %slot = alloca i32, i32 2, align 4, addrspace(5)
  %load = load atomic volatile i32, ptr addrspace(1) %p syncscope("agent") acquire, align 4
  store i32 %i, ptr addrspace(1) %p, align 4, !nontemporal !{i32 1}
  fence seq_cst
  %rmw = atomicrmw volatile fadd ptr addrspace(1) %p, float 1.0 monotonic
  %xchg = cmpxchg weak ptr addrspace(1) %p, i32 0, i32 1 acq_rel monotonic
  %many = getelementptr inbounds i8, ptr addrspace(1) %p, <2 x i32> %v
  %element = extractelement <2 x i32> %v, i64 0
  %vector = insertelement <2 x i32> %v, i32 %i, i64 0
  %shuffled = shufflevector <2 x i32> %v, <2 x i32> poison, <3 x i32> zeroinitializer
  %member = extractvalue %pair %s, 1, 0
  %struct = insertvalue %pair %s, i32 %i, 0
  %arg = va_arg ptr %list, double
  %call = tail call fastcc noundef i32 (i32, ...) @g(i32 signext %i, i8 1) nounwind [ "deopt"(i32 %i) ]
  %invoked = invoke i8 @g() to label %switch unwind label %landing
switch:
  %phi = phi i16 [ 1, %0 ]
  switch i32 %i, label %jump [ i32 0, label %end
                               i32 1, label %asm ]
jump:
  indirectbr ptr blockaddress(@all, %end), [label %end]
asm:
  callbr void asm "", "!i"() to label %end [label %dead]
landing:
  %caught = landingpad { ptr, i32 } cleanup
      catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %caught
dead:
  unreachable
end:
  ret i32 %i
}
define void @funclets() personality ptr null {
  invoke void @g() to label %done unwind label %dispatch
dispatch:
  %handlers = catchswitch within none [label %catch] unwind label %cleanup
catch:
  %pad = catchpad within %handlers [ptr null]
  catchret from %pad to label %done
cleanup:
  %clean = cleanuppad within none []
  cleanupret from %clean unwind to caller
done:
  ret void
}
declare i32 @g(i32, ...)
"""


def in_function(*lines):
    return "define void @f(i32 %a, ptr %p) {\n" + "".join(f"  {line}\n" for line in lines) + "  ret void\n}\n"


def test_llvm_accepts_the_sample_of_every_instruction(llvm):
    assert llvm.complaint(EVERY_INSTRUCTION) is None


def test_every_instruction_has_its_type():
    assert syntax_errors(EVERY_INSTRUCTION) == []
    found = {
        name: value.type.text
        for each in functions_of(EVERY_INSTRUCTION)
        for name, value in each.values.items()
    }
    expected = {
        "add": "i32",
        "neg": "float",
        "cmp": "<2 x i1>",
        "never": "i1",
        "cast": "i64",
        "pick": "i32",
        "slot": "ptr addrspace(5)",
        "load": "i32",
        "rmw": "float",
        "xchg": "{ i32, i1 }",
        "many": "<2 x ptr addrspace(1)>",
        "element": "i32",
        "vector": "<2 x i32>",
        "shuffled": "<3 x i32>",
        "member": "float",
        "struct": "%pair",
        "arg": "double",
        "call": "i32",
        "invoked": "i8",
        "phi": "i16",
        "caught": "{ ptr, i32 }",
        "handlers": "token",
        "pad": "token",
    }
    assert {name: found[name] for name in expected} == expected


def test_every_terminator_has_its_edges():
    edges = {
        block.name: [each.name for each in block.successors]
        for function in functions_of(EVERY_INSTRUCTION)
        for block in function.blocks[1:]
    }
    assert edges["switch"] == ["jump", "end", "asm"]
    assert edges["jump"] == ["end"]
    assert edges["asm"] == ["end", "dead"]
    assert edges["dispatch"] == ["catch", "cleanup"]
    assert (edges["catch"], edges["cleanup"], edges["landing"]) == (["done"], [], [])


@pytest.mark.parametrize(
    "text",
    [
        "define void @f(i8 addrspace(1)* %p, void (i32)** %q) { %x = load i8, i8 addrspace(1)* %p ret void }",
        "define future_cc void @f(i32 brand_new(a: b, 4) %x) unheard_of(sync) !new.kind !{} { ret void }",
        in_function("%x = add brandnew i32 %a, 1, !never.seen !0", "#dbg_later(i32 %a, !0)"),
        in_function(
            *(f"fadd float {each}, 0x1.0p-32" for each in ("f0x3FB8AA3B", "+inf", "-qnan", "+snan(0x1)"))
        ),
        in_function("%x =", "call i32 @g(i32 1, ; why )", "i32 2)", "nounwind", '[ "tag"() ]', ", !dbg !1"),
        "@g = global ptr\n  getelementptr inbounds (i8, ptr @g, i64 1), align 8",
        "@s = constant { i32, <{ i8 }> } {\n  i32 1,\n  <{ i8 }> <{ i8 2 }>\n}\n",
        '@text = constant [3 x i8] c"a\nb"\n!0 = !DIFile(\nfilename: "a;b",\ndirectory: "%x")',
        "/* off:\ndefine void @f() {\n  %x = broken\n*/ declare void @f() /* ; */ nounwind",
        "@a = global i32 0 @b = alias i32, ptr @a $c = comdat any attributes #0 = { align=4 }",
        "\ufeffdeclare void @f()\0\f\n",
    ],
)
def test_free_form_and_unknown_words_are_accepted(text):
    assert syntax_errors(text) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%x =", "expected an instruction after this"),
        ("%x add i32 %a, 1", "expected `=` after this name"),
        ("%x = add i32 %a,", "expected a value after this"),
        ("%x = zext i32 %a i64", "expected `to`, found `i64`"),
        ("%x = load i32 ptr %p", "expected `,`, found `ptr`"),
        ("%x = frob i32 %a", "expected an instruction, found `frob`"),
        (
            "\x1b[32m%x = add i32 %a, 1\x1b[0m",
            "this is a terminal's colour code; save the IR without colours",
        ),
        ("%x =\xa0add i32 %a, 1", "this is a no-break space, as web pages use; LLVM needs a plain one"),
        ("store i32 %a, %p", "expected a value after this"),
        ("fence", "expected `syncscope` or an ordering such as `monotonic` after this"),
        ('%x = call i32 @"g(i32 1)', 'expected `"` to close this string'),
        (
            "%x = add <2 x i32> <i32 %a, i32 1>, poison",
            "expected a constant: a local value cannot be part of one",
        ),
        ("%x = alloca [-1 x i8]", "expected a whole number that fits in 64 bits"),
    ],
)
def test_a_broken_statement_costs_only_itself(line, message):
    text = in_function("%before = add i32 %a, 1", line, "%after = add i32 %before, 1")
    assert syntax_errors(text) == [(3, message)]
    function = function_of(text)
    assert function.values["before"].users == [function.values["after"]]


def test_a_broken_statement_still_defines_and_uses_its_names():
    function = function_of(in_function("%x = add i32 %a %a", "%y = add i32 %x, 1"))
    assert function.values["x"].is_broken
    assert function.values["x"] in function.values["a"].users
    assert function.values["y"].operands[0].value is function.values["x"]


def test_a_misspelt_opcode_does_not_swallow_the_call_above():
    function = function_of(in_function("call void @g()", "stor i32 %a, ptr %p"))
    assert [each.opcode for each in function.instructions] == ["call", "", "ret"]


def test_a_missing_brace_or_broken_header_costs_no_other_function():
    text = "define void @a() {\n  ret void\ndefine void @b(i32 %x {\n  ret void\n}\n"
    text += "define void @c() {\n  ret void\n}"
    assert [line for line, _ in syntax_errors(text)] == [2, 3]
    assert [(each.name, each.is_well_formed) for each in functions_of(text)] == [
        ("a", False),
        ("b", False),
        ("c", True),
    ]


def test_statements_outside_a_function_give_one_error():
    assert [line for line, _ in syntax_errors("%a = add i32 1, 2\n%b = add i32 1, 2\nret void\n}\n")] == [1]


def test_implicit_numbers_count_arguments_blocks_and_results():
    text = 'define i32 @f(i32, i32 %"1") { add i32 %0, 1  %7 = add i32 %2, 1 '
    text += "call void @g() br label %8  ret i32 %7 }"
    assert [each.name for each in function_of(text).named()] == ["0", '"1"', "1", "2", "7", "8"]


def test_quoted_names_are_the_names_they_spell():
    function = function_of(in_function('%"b" = add i32 %"\\61", 1', "%c = add i32 %b, 1"))
    assert function.values["c"].inputs[0].inputs == (function.values["a"],)


def test_operands_are_typed_and_placed():
    call = function_of(
        in_function("call void @g(i8 -1, <2 x half> splat (half 0xH3C00), i64 %a, i1 poison)")
    ).calls[0]
    byte, vector, mistyped, poison = (each.value for each in call.arguments)
    assert (type(byte), byte.value, byte.signed) == (IntConstant, 255, -1)
    assert isinstance(vector, VectorConstant)
    assert [(type(each), each.value.value) for each in vector.elements] == [(FloatConstant, 1)] * 2
    assert (type(mistyped), type(poison)) == (Unresolved, Poison)
    column = call.statement.text.index("%a")
    assert call.arguments[2].span == (1, column, 1, column + 2)


def test_lark_runs_once_per_shape_and_spans_follow_each_instance():
    parser = Parser()
    short = parser.parse("%a = add i32 %b, 1, !dbg !1 ; x")
    long = parser.parse('%"a long one" = add i32 %bbbb, -1000, !dbg !1234 ; "%y')
    assert parser.shapes_parsed == 1
    assert short.shape is long.shape
    assert [long.slice(each.value) for each in long.node.operands] == ["%bbbb", "-1000"]


def test_names_and_numbers_inside_types_are_not_holes():
    parser = Parser()
    lines = ["%x = load %A, ptr %p", "%x = load %B, ptr %p", "%x = extractvalue {i1, i8} %s, 0"]
    lines.append("%x = extractvalue {i1, i8} %s, 1")
    assert [parser.parse(line).shape.type.text for line in lines] == ["%A", "%B", "i1", "i8"]


def test_an_unclosed_comment_does_not_share_the_shape_of_a_closed_one():
    assert syntax_errors("declare void @f() /* a */") == []
    assert syntax_errors("declare void @f() /* a") == [(1, "expected `*/` to close this comment")]


def test_nesting_is_limited():
    def nested(depth):
        return "%t = type " + "[1 x " * depth + "i8" + "]" * depth

    assert syntax_errors(nested(200)) == []
    assert syntax_errors(nested(201)) == [(1, "brackets are nested more than 200 deep, which is the limit")]


def test_statements_are_parsed_only_when_asked_for():
    document = document_of(in_function() + "declare void @g()\n")
    assert document.modules[0].definition("@g")
    assert [bool(segment.parsed) for segment in document.segments] == [False, True]


@pytest.mark.parametrize("seed", range(4))
def test_splitting_again_after_an_edit_equals_a_fresh_parse(seed):
    def parsed(document):
        outlines = [document.outline(segment) for segment in document.segments]
        return [
            (
                [(line, each.column, each.text) for line, each in outline.statements],
                [(each.span, len(each.body)) for each in outline.functions],
                [error[:2] for error in outline.errors],
                dict(outline.module_names),
            )
            for outline in outlines
        ]

    random, document = Random(seed), document_of(MODULE)
    lines = document.buffer.lines
    pieces = ["", "", '"', "[", "}", "\n", "\r", " ret void ", "%a = ", ", !dbg !9", *lines[11:24]]
    for _ in range(100):
        line, column = random.randrange(10, 28), random.choice([0, 0, 2, 20, 99])
        span = Span(line, column, line + (random.random() < 0.3), column)
        for edit in (Edit(span, random.choice(pieces)), None):
            document.apply(edit or document.buffer.difference(MODULE) or Edit(Span(0, 0, 0, 0), ""))
            assert parsed(document) == parsed(document_of(document.buffer.text))
