"""What the rewriter owes, in the corners that no one rule's fixtures would reach."""

import logging
import textwrap

import pytest

from tests.support.engine import analyzer_of, findings, fixed
from wavelens.engine import fixing, runner
from wavelens.rewrite.lowering import edits_of
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.registry import all_rules
from wavelens.syntax import types

RULE = "uniform-lane-read"
READ = "call i32 @llvm.amdgcn.readlane.i32"
LOAD = "call void @llvm.amdgcn.tensor.load.to.lds"
TENSOR = f"{LOAD}(<4 x i32> %a, <8 x i32> %b, <4 x i32> poison, <4 x i32> poison, i32 0)"


def kernel(body, arguments="i32 inreg %u, i32 %d"):
    return f"define amdgpu_ps i32 @f({arguments}) {{\n{textwrap.indent(body, '  ')}\n}}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        pytest.param(
            f"%i = and i32 %d, 1\n%j = add i32 %i, %i\n%r = {READ}(i32 %u, i32 %j)\nret i32 %r",
            "ret i32 %u",
            id="dead code goes",
        ),
        pytest.param(
            f"%idle = add i32 %d, 1\n%i = call i32 @f(i32 0, i32 0)\n%r = {READ}(i32 %u, i32 %i)\nret i32 %r",
            "%idle = add i32 %d, 1\n%i = call i32 @f(i32 0, i32 0)\nret i32 %u",
            id="effects and already dead code stay",
        ),
        pytest.param(
            f"%i = add i32 %d, 1\n%r = {READ}(i32 %u, i32 %i)\n%s = {READ}(i32 7, i32 %i)\n"
            "%t = add i32 %r, %s\nret i32 %t",
            "%t = add i32 %u, 7\nret i32 %t",
            id="code that two fixes leave dead goes",
        ),
        pytest.param(
            f"%r = {READ}(i32 %u, i32 0)\n%s = {READ}(i32 %r, i32 0)\n%t = {READ}(i32 %s, i32 0)\nret i32 %t",
            "ret i32 %u",
            id="chains settle",
        ),
        pytest.param(
            f"{READ}(i32 %u, i32 0)\nadd i32 %1, %d\nadd i32 %2, 1\nret i32 %3",
            "%2 = add i32 %u, %d\nadd i32 %2, 1\nret i32 %3",
            id="an implicit value keeps its number",
        ),
        pytest.param(
            f"%1 = {READ}(i32 %u, i32 0)\nbr label %2\nret i32 %1",
            "br label %2\n<2:\nret i32 %u",
            id="an implicit block keeps its number",
        ),
        pytest.param(
            f'%"a b" = {READ}(i32 %u, i32 0) ; CHECK: %"a b"\nret i32 %"a\\20b"',
            '; CHECK: %"a b"\nret i32 %u',
            id="comments stay",
        ),
        pytest.param(
            f"%x = add i32 %d, 1  %r = {READ}(i32 %u, i32 0)  %y = add i32 %x, %r ret i32 %y",
            "%x = add i32 %d, 1  %y = add i32 %x, %u ret i32 %y",
            id="one line holds all",
        ),
    ],
)
def test_result(before, after, llvm):
    result = fixed(kernel(before), RULE)
    assert result == kernel(after).replace("  <", "")
    assert llvm.complaint(result) is None


def test_debug_uses_follow_a_replacement_and_lose_dead_code():
    body = f"%i = add i32 %d, 1\n%r = {READ}(i32 %u, i32 %i)\nUSES\nret i32 %r"
    uses = (
        "#dbg_value(!DIArgList(i32 %r, i32 %i), !0)\ncall void @llvm.dbg.value(metadata i32 %i, metadata !0)"
    )
    expected = uses.replace("%r", "%u").replace("%i", "poison") + "\nret i32 %u"
    assert fixed(kernel(body.replace("USES", uses)), RULE) == kernel(expected)


def test_a_type_with_the_name_of_a_value_is_left_alone():
    before = "%1 = type { i32 }\n" + kernel(
        f"%1 = {READ}(i32 %u, i32 0)\n%s = insertvalue %1 poison, i32 %1, 0"
    )
    assert "insertvalue %1 poison, i32 %u, 0" in fixed(before, RULE)


def test_a_new_callee_is_declared_once_beside_the_old():
    functions = [kernel(f"{TENSOR}\n{TENSOR}\nret i32 0", "<4 x i32> %a, <8 x i32> %b")]
    functions.append(functions[0].replace("@f", "@g"))
    old = (
        "declare void @llvm.amdgcn.tensor.load.to.lds(<4 x i32>, <8 x i32>, <4 x i32>, <4 x i32>, i32) ; old"
    )
    new = "declare void @llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32>, <8 x i32>, i32)"
    assert fixed("".join(functions) + old, "tensor-short-form").endswith(f"}}\n{old}\n{new}")
    assert "declare" not in fixed("".join(functions), "tensor-short-form")


def test_decorations_stay():
    call = f"tail {TENSOR} #0, !custom !0".replace("<4 x i32> %a", "<4 x i32>  noundef %a")
    after = fixed(kernel(call, "<4 x i32> %a, <8 x i32> %b"), "tensor-short-form")
    assert f"tail {LOAD}.d2(<4 x i32>  noundef %a, <8 x i32> %b, i32 0) #0, !custom !0" in after


@pytest.mark.parametrize(
    "rest",
    [
        "}\n%late = add i32 %r, 1",
        "%r = add i32 1, 1\nret i32 %r",
        "ret i32 %r\nuselistorder i32 %u, { 1, 0 }",
    ],
)
def test_no_fix_where_uses_cannot_be_trusted(rest):
    found = findings(kernel(f"%r = {READ}(i32 %u, i32 0)\n{rest}"), RULE)
    assert [each.fix for each in found if each.rule.name == RULE] == [None]


@pytest.mark.parametrize(("arguments", "first"), [("i32 %x i32", ""), ("", "%x = add i32 1\n")])
def test_no_fix_that_would_have_to_write_an_unknown_type(arguments, first):
    text = kernel(f"{first}%r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 8, i32 8)\nret i32 %r", arguments)
    assert [each.fix for each in findings(text, "constant-bit-field")] == [None, None]


def test_many_fixes_take_few_rounds(monkeypatch):
    rounds = []
    plan_round = fixing._plan_round
    monkeypatch.setattr(fixing, "_plan_round", lambda *given: rounds.append(1) or plan_round(*given))
    chain = "".join(f"%r{n + 1} = {READ}(i32 %r{n}, i32 0)\n" for n in range(1000))
    assert fixed(kernel(f"{chain}ret i32 %r1000", "i32 inreg %r0"), RULE) == kernel(
        "ret i32 %r0", "i32 inreg %r0"
    )
    assert len(rounds) <= 12


def test_fix_all_leaves_the_document_alone():
    analyzer = analyzer_of(text := kernel(f"%r = {READ}(i32 %u, i32 0)\nret i32 %r"))
    assert fixing.fix_all(analyzer).counts == {RULE: 1}
    assert analyzer.document.buffer.text == text


@pytest.mark.swallows_rule_failures
def test_a_rule_that_raises_loses_only_its_own_finding_and_is_logged_once(monkeypatch, caplog):
    rule = all_rules()[RULE]
    run = rule.run
    monkeypatch.setattr(rule, "run", lambda call, facts: run(call, facts) if call.name == "good" else 1 / 0)
    monkeypatch.setattr(runner, "_failed_rules", set())
    body = (
        "".join(f"%{name} = {READ}(i32 %u, i32 0)\n" for name in ("bad", "good", "worse"))
        + f"{TENSOR}\nret i32 0"
    )
    with caplog.at_level(logging.ERROR):
        found = findings(kernel(body, "i32 inreg %u, <4 x i32> inreg %a, <8 x i32> inreg %b"))
    assert [(each.span.line, each.rule.name) for each in found] == [(2, RULE), (4, "tensor-short-form")]
    assert [RULE in record.message for record in caplog.records] == [True]


def test_a_function_that_calls_no_intrinsic_gets_the_declaration_after_it(llvm):
    analyzer = analyzer_of(kernel("ret i32 %d") + "; below\n")
    facts = analyzer.facts_at(0)
    [ret] = facts.function.instructions
    rewrite = Rewriter(facts)
    read = rewrite.insert_call(ret, "first", "readfirstlane", types.I32, ret.operands, convergent=True)
    rewrite.set_operand(ret.operands[0], read)
    result = analyzer.document.buffer.edited(edits_of(rewrite.fix("Read one lane").plan))
    assert result.endswith("}\n\ndeclare i32 @llvm.amdgcn.readfirstlane.i32(i32)\n; below\n")
    assert llvm.complaint(result) is None
