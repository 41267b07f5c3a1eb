"""Why-chains, reasons for uniform values, and advice."""

from collections import Counter
from itertools import pairwise

import pytest

from tests.analysis.any_graph import random_functions
from tests.analysis.snippets import all_facts, facts_of, kernel, use_of, verdict
from tests.wave_model.random_cfg import random_module
from wavelens.analysis.advice import advice
from wavelens.analysis.uniformity.explain import StepKind, explain, explain_branch, explain_use
from wavelens.analysis.uniformity.joins import JoinSearch
from wavelens.analysis.uniformity.propagation import Structure
from wavelens.analysis.uniformity.verdicts import Uniformity

LOOP = "br label %h; h:; %k = add i32 %u, 1; br i1 %d, label %h, label %x; x:;"
JOIN = "br i1 %d, label %a, label %j; a:; br label %j; j:;"


def why(text, name="r"):
    facts = facts_of(text)
    return explain(facts, facts.function.values[name])


def labels(explanation):
    return [(step.value.name or "branch", step.kind.name) for step in explanation.steps]


FROM_BRANCH = [("branch", "OPERAND"), ("d", "OPERAND"), ("t", "SOURCE")]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("%a = add i32 %t, 1; %b = add i32 %a, 1; %r = add i32 %b, %t", [("r", "OPERAND"), ("t", "SOURCE")]),
        (JOIN + "%r = phi i32 [1, %entry], [2, %a]", [("r", "JOIN"), *FROM_BRANCH]),
        (JOIN + "%r = phi i32 [1, %entry], [%t, %a]", [("r", "OPERAND"), ("t", "SOURCE")]),
        (LOOP + "%r = add i32 %k, 1", [("r", "LOOP_EXIT"), *FROM_BRANCH]),
    ],
)
def test_each_step_is_labelled(body, expected):
    explanation = why(kernel(body))
    assert labels(explanation) == expected
    assert explanation.summary == "%t is the work-item's x id, which differs between lanes"
    assert not explanation.is_assumed


def test_a_use_is_explained_even_if_its_user_is_uniform():
    facts = facts_of(kernel(LOOP + "%r = call i32 @llvm.amdgcn.readfirstlane(i32 %k)"))
    explanation = explain_use(facts, use_of(facts, "k", "r"))
    assert labels(explanation) == [("r", "LOOP_EXIT"), *FROM_BRANCH]
    assert explanation.steps[0].text == (
        "%r uses %k after the loop at %h, which lanes leave in different iterations"
        " because of the branch in %h"
    )
    assert labels(explain_branch(facts, facts.function.blocks[1])) == FROM_BRANCH


def direct_effects(facts, value):
    """What one value makes divergent in one step. Each branch gets a search that knows of no other."""
    effects = set(value.users)
    if getattr(value, "is_terminator", False):
        found = JoinSearch(Structure(facts).graph).from_branch(value.block)
        phis = [each for block in found.joins for each in block.instructions if each.opcode == "phi"]
        effects |= {phi for phi in phis if len({each.text for each in phi.operands} - {phi.text}) > 1}
        for cycle in found.left_apart:
            values = [each for block in cycle.blocks for each in block.instructions]
            effects |= {user for each in values for user in each.users if user.block not in cycle}
    return {each for each in effects if "readfirstlane" not in each.statement.text}


def test_chains_are_the_shortest():
    kinds = Counter()
    for facts in all_facts(random_module(range(150))):
        lengths = {facts.function.values["tid"]: 1}
        for value in (queue := list(lengths)):
            for effect in direct_effects(facts, value) - lengths.keys():
                lengths[effect] = lengths[value] + 1
                queue.append(effect)
        for value, length in lengths.items():
            steps = explain(facts, value).steps
            assert len(steps) == length, (facts.function.name, value)
            kinds[steps[0].kind] += 1
    assert min(kinds[StepKind.JOIN], kinds[StepKind.LOOP_EXIT]) > 100


def test_every_value_and_use_has_an_explanation_that_matches_its_verdict():
    for facts in all_facts(random_functions(range(150))):
        uniformity = facts.get(Uniformity)
        for value in facts.function.instructions:
            explanation = explain(facts, value)
            assert explanation.is_divergent == uniformity.is_divergent(value) == bool(explanation.steps)
            for step, cause in pairwise(explanation.steps):
                assert cause.value.is_terminator or cause.value in step.value.inputs
            for use in value.operands:
                assert explain_use(facts, use).is_divergent != uniformity.is_uniform(use)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("%s = call i32 @f(); %r = add i32 %s, 1", "%s is returned by @f"),
        ("%r = load i32, ptr null", "flat pointer"),
        ("%r = call i32 @llvm.amdgcn.wave.reduce.umax(i32 %t, i32 0)", "one result per wave"),
        (
            "br i1 %d, label %a, label %b; a:; %r = add i32 %u, 1; br label %b;"
            "b:; br i1 %c, label %a, label %x; x:",
            "%r is in an irreducible cycle, entered at %b and %a",
        ),
    ],
)
def test_an_assumption_is_said(body, words):
    explanation = why(kernel(body))
    assert explanation.is_assumed
    assert words in explanation.summary
    assert StepKind.ASSUMPTION in [step.kind for step in explanation.steps]


def test_a_real_source_is_preferred_to_a_nearer_assumption():
    explanation = why(kernel("%s = call i32 @f(); %a = add i32 %t, 1; %r = add i32 %s, %a"))
    assert labels(explanation) == [("r", "OPERAND"), ("a", "OPERAND"), ("t", "SOURCE")]
    assert not explanation.is_assumed


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("%r = add i32 %u, 1", "%r depends only on %u, which is uniform"),
        ("%r = add i32 1, 1", "%r depends on nothing that differs between lanes"),
        (
            "%r = load i32, ptr addrspace(1) %p",
            "%r is loaded from one address, in memory that all lanes share",
        ),
        (
            "%r = call i64 @llvm.amdgcn.ballot(i1 %d)",
            "%r comes from ballot, which gives the whole wave one result",
        ),
        ("%r = lshr i32 %t, 6", "%r keeps only bits of the work-item id"),
        ("%r = call i32 @llvm.amdgcn.wave.shuffle(i32 %u, i32 %t)", "%r shuffles a uniform value"),
        (JOIN + "%r = phi i32 [%u, %entry], [%u, %a]", "%r has the same uniform value on every path"),
        (JOIN.replace("%d", "%c") + "%r = phi i32 [1, %entry], [2, %a]", "%r merges uniform values"),
    ],
)
def test_a_uniform_value_has_a_reason(body, reason):
    explanation = why(kernel(body, size=(256, 1, 1)))
    assert not explanation.is_divergent
    assert explanation.summary.startswith(reason)


def advice_on(text):
    facts = facts_of(text)
    return advice(facts, facts.function.values["r"])


@pytest.mark.parametrize(
    "body", ["%r = lshr i32 %t, 6", "%y = call i32 @llvm.amdgcn.workitem.id.y(); %r = add i32 %y, %u"]
)
def test_an_advised_size_works(body):
    [found] = advice_on(kernel(body))
    assert "!reqd_work_group_size" in found.text
    assert verdict(facts_of(kernel(body, size=found.work_group_size))) == "uniform"


def test_advised_inreg_works():
    text = "define void @f(i32 %a, i32 %b, i32 %idle) {\n%r = add i32 %a, %b\nret void\n}"
    [found] = advice_on(text)
    assert found.text.startswith("With inreg on %a, %b, %r is uniform")
    for argument in found.inreg:
        text = text.replace(argument.text, f"inreg {argument.text}", 1)
    assert verdict(facts_of(text)) == "uniform"


@pytest.mark.parametrize(
    "text",
    [
        kernel("%r = add i32 %u, 1"),
        kernel("%r = lshr i32 %t, 5"),
        kernel("%r = udiv i32 %t, 64"),
        kernel("%s = lshr i32 %t, 6; %k = call i32 @f(); %r = add i32 %s, %k"),
        kernel("%r = lshr i32 %t, 6", size=(65, 2, 1)),
        "define void @f(ptr %a) {\n%r = load i32, ptr %a\nret void\n}",
    ],
)
def test_no_advice_where_none_would_work(text):
    assert advice_on(text) == []
