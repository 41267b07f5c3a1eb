"""Joins, loop exits, irreducible cycles and terminators, one small function each."""

import pytest

from tests.analysis.any_graph import random_functions
from tests.analysis.llvm_verdicts import llvm_divergent, llvm_reports
from tests.analysis.snippets import all_facts, facts_of, kernel, use_of, verdict
from tests.wave_model import run
from wavelens.analysis.uniformity import acyclic, joins
from wavelens.analysis.uniformity.verdicts import Uniformity

COUNTER = "br label %h; h:; %i = phi i32 [0, %entry], [%n, %{}]; %n = add i32 %i, 1; "
LOOP = COUNTER.format("h") + "{}; %q = icmp uge i32 %i, {}; br i1 %q, label %x, label %h; x:; "


def diamond(condition, left, right):
    arms = "a:; br label %j; b:; br label %j"
    return kernel(
        f"br i1 {condition}, label %a, label %b; {arms}; j:; %r = phi i32 [{left}, %a], [{right}, %b]"
    )


def irreducible(condition):
    body = "a:; %r = add i32 %u, 1; br label %b; b:; br i1 %c, label %a, label %x; x:"
    return kernel(f"br i1 {condition}, label %a, label %b; {body}")


# In each, %r differs between lanes and LLVM 22 calls it uniform.
MISSED_BY_LLVM = {
    "phi of constants at a shared exit": kernel(
        COUNTER.format("b") + "%e = icmp eq i32 %i, 1; br i1 %e, label %x, label %b;"
        "b:; br i1 %d, label %x, label %h; x:; %r = phi i32 [10, %h], [20, %b]"
    ),
    "exit into a following loop": kernel(
        COUNTER.format("g") + "br label %g; g:; %e = icmp uge i32 %i, 0; br label %m;"
        "m:; %q = icmp eq i32 %i, %t; br i1 %q, label %s, label %l; l:; br i1 %e, label %o, label %m;"
        "o:; br label %h; s:; %r = add i32 %i, 0; br i1 false, label %s, label %x; x:"
    ).replace("[%n, %g]", "[%n, %o]"),
    "uniform exit that some lanes skip": kernel(
        "br label %h; h:; %i = phi i32 [0, %entry], [%n, %h], [%n, %b]; %n = add i32 %i, 1;"
        "%k = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %i);"
        "%q = icmp ult i32 %k, %t; br i1 %q, label %h, label %b;"
        "b:; br i1 false, label %h, label %x; x:; %r = add i32 %k, 0"
    ),
}


@pytest.mark.parametrize("name", MISSED_BY_LLVM)
def test_what_llvm_misses(name):
    assert "%r" in run(MISSED_BY_LLVM[name]).trace.divergent_values
    assert verdict(facts_of(MISSED_BY_LLVM[name])) == "divergent"


@pytest.mark.parametrize("name", MISSED_BY_LLVM)
def test_that_llvm_misses_it(llvm, name):
    function = facts_of(MISSED_BY_LLVM[name]).function
    [report] = llvm_reports(llvm, MISSED_BY_LLVM[name], "gfx900")
    assert function.values["r"] not in llvm_divergent(function, report)


@pytest.mark.parametrize(
    ("condition", "left", "right", "expected"),
    [
        ("%d", 1, 2, "divergent"),
        ("%c", 1, 2, "uniform"),
        ("%c", 1, "%t", "divergent"),
        ("%d", 1, 1, "uniform"),
        ("%d", "%u", "%u", "uniform"),
        ("%d", "%u", "poison", "uniform"),
    ],
)
def test_a_phi_after_a_branch(condition, left, right, expected):
    assert verdict(facts_of(diamond(condition, left, right))) == expected


@pytest.mark.parametrize(("right", "is_safe"), [("%u", True), ("undef", False), ("poison", False)])
def test_a_phi_that_is_undefined_in_some_lanes_supports_no_fix(right, is_safe):
    facts = facts_of(diamond("%d", "%u", right).replace("ret void", "%s = add i32 %r, 1\nret void"))
    assert facts.get(Uniformity).is_uniform(use_of(facts, "r", "s")) == is_safe


def test_being_under_a_divergent_branch_is_not_enough():
    facts = facts_of(kernel("br i1 %d, label %a, label %j; a:; %r = add i32 %u, 1; br label %j; j:"))
    entry, inside, after = facts.function.blocks
    assert verdict(facts) == "uniform"
    assert facts.get(Uniformity).controlling_branch(inside) is entry.terminator
    assert facts.get(Uniformity).controlling_branch(after) is None


def test_a_join_far_from_its_branch_and_before_another():
    arms = "".join(f"{s}1:; br label %{s}2; {s}2:; br label %{s}3; {s}3:; br label %j;" for s in "ab")
    after = "j:; %r = phi i32 [1, %a3], [2, %b3]; br i1 %c, label %y, label %z; y:; br label %z;"
    facts = facts_of(
        kernel(f"br i1 %d, label %a1, label %b1; {arms}{after} z:; %s = phi i32 [1, %j], [2, %y]")
    )
    assert (verdict(facts), verdict(facts, "s")) == ("divergent", "uniform")


@pytest.mark.parametrize(("bound", "is_left_apart"), [("%t", True), ("%u", False)])
def test_a_use_after_a_loop(bound, is_left_apart):
    facts = facts_of(kernel(LOOP.format("%k = add i32 %u, 1", bound) + "%r = add i32 %n, %k"))
    uniformity = facts.get(Uniformity)
    assert verdict(facts, "n") == "uniform"
    assert uniformity.is_uniform(use_of(facts, "n", "i"))
    assert uniformity.is_uniform(use_of(facts, "n", "r")) != is_left_apart
    assert uniformity.is_divergent(facts.function.values["r"]) == is_left_apart
    assert [use.value.name for use in uniformity.temporal_uses] == ["n", "k"] * is_left_apart


def test_a_ballot_is_uniform_in_its_loop_but_not_after_it():
    inside = (
        "%odd = trunc i32 %i to i1; %b = call i64 @llvm.amdgcn.ballot.i64(i1 %odd); %z = icmp eq i64 %b, 0"
    )
    text = kernel(LOOP.format(inside, "%t") + "%r = call i64 @llvm.amdgcn.ballot.i64(i1 %z)")
    facts = facts_of(text)
    assert ("%r", "%z") in run(text, wave_size=64).trace.divergent_uses
    assert (verdict(facts, "z"), verdict(facts)) == ("uniform", "uniform")
    assert facts.get(Uniformity).is_uniform(use_of(facts, "b", "z"))
    assert not facts.get(Uniformity).is_uniform(use_of(facts, "z", "r"))
    assert not facts.get(Uniformity).is_trivially_uniform(use_of(facts, "z", "r"))


def test_a_convergence_token_is_an_ordinary_operand():
    token = "%k = call token @llvm.experimental.convergence.anchor()"
    use = '%r = call i32 @llvm.amdgcn.wqm.i32(i32 %u) [ "convergencectrl"(token %k) ]'
    assert verdict(facts_of(kernel(LOOP.format(token, "%t") + use))) == "divergent"


def test_lanes_that_leave_both_loops_do_not_disturb_the_outer_one():
    facts = facts_of(
        kernel(
            "br label %o; o:; br label %h; h:; %k = add i32 %u, 1; br i1 %d, label %x, label %b;"
            "b:; br i1 %c, label %h, label %l; l:; %s = add i32 %k, 1; br label %o; x:; %r = add i32 %k, 1"
        )
    )
    assert (verdict(facts, "s"), verdict(facts)) == ("uniform", "divergent")


@pytest.mark.parametrize(("condition", "expected"), [("%d", "assumed"), ("%c", "uniform")])
def test_an_irreducible_cycle(condition, expected):
    assert verdict(facts_of(irreducible(condition))) == expected


def test_an_inner_loop_on_an_entry_may_be_the_irreducible_cycles_own():
    body = "a:; br i1 %d, label %a, label %b; b:; %k = add i32 %u, 1; br i1 %c, label %a, label %x"
    facts = facts_of(kernel(f"br i1 %c, label %a, label %b; {body}; x:; %r = add i32 %k, 1"))
    assert verdict(facts) == "assumed"


def test_unreachable_blocks_spread_data_but_make_no_joins():
    facts = facts_of(
        kernel(
            "br label %j; dead:; %k = add i32 %t, 1; br i1 %d, label %j, label %also; also:; br label %j;"
            "j:; %r = phi i32 [0, %entry], [%k, %dead], [0, %also];"
            "%s = phi i32 [0, %entry], [1, %dead], [2, %also]"
        )
    )
    assert (verdict(facts), verdict(facts, "s")) == ("divergent", "uniform")


TERMINATORS = {
    "br": "%k = icmp eq i32 KEY, 0; br i1 %k, label %a, label %b",
    "switch": "switch i32 KEY, label %a [ i32 1, label %b ]",
    "indirectbr": "%k = inttoptr i32 KEY to ptr; indirectbr ptr %k, [label %a, label %b]",
    "callbr": 'callbr void asm "", "r,!i"(i32 KEY) to label %a [label %b]',
    "invoke": "invoke void @f(i32 KEY) to label %a unwind label %b",
    "catchswitch": "%k = cleanuppad within none [i32 KEY];"
    "%w = catchswitch within %k [label %a] unwind label %b",
}


@pytest.mark.parametrize("key", ["%t", "%u"])
@pytest.mark.parametrize("name", TERMINATORS)
def test_each_terminator_with_a_choice(name, key):
    rest = "; a:; br label %j; b:; br label %j; j:; %r = phi i32 [1, %a], [2, %b]"
    facts = facts_of(kernel(TERMINATORS[name].replace("KEY", key) + rest))
    assert facts.function.is_well_formed
    assert verdict(facts) == ("assumed" if name == "invoke" else "divergent" if key == "%t" else "uniform")


@pytest.mark.parametrize(
    "terminator",
    [
        "unreachable",
        "resume i32 %t",
        "br label %a",
        "switch i32 %t, label %a []",
        "%k = cleanuppad within none [i32 %t]; cleanupret from %k unwind label %a",
        "%k = catchpad within none [i32 %t]; catchret from %k to label %a",
    ],
)
def test_a_terminator_without_a_choice_is_no_divergent_branch(terminator):
    facts = facts_of(kernel(f"{terminator}; a:"))
    assert not facts.function.broken
    assert facts.get(Uniformity).divergent_branches == []


def test_a_branch_to_a_missing_label_leaves_phis_in_doubt():
    assert verdict(facts_of(diamond("%c", 1, 2).replace("label %b", "label %typo"))) == "assumed"


@pytest.mark.parametrize(
    ("module", "name", "value"),
    [
        (joins, "_MOST_EXITS_SEARCHED_SINGLY", 0),
        (joins, "_WIDEST_REMEMBERED", 0),
        (acyclic, "_WIDEST_SHORTCUT", -1),
    ],
)
def test_no_verdict_depends_on_a_cost_limit(monkeypatch, module, name, value):
    def results():
        found = (facts.get(Uniformity) for facts in all_facts(text))
        return [
            (repr(each.divergent_values), sorted(map(repr, (*each.joins, *each.divergent_exits))))
            for each in found
        ]

    text = random_functions(range(200))
    usual = results()
    monkeypatch.setattr(module, name, value)
    assert results() == usual
