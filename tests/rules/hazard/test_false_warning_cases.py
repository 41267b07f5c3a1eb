"""Valid kernels that once drew a warning, each beside the change that makes it wrong."""

import pytest

from tests.support.cases import Case
from wavelens.analysis.lanes import Agreement, Lanes
from wavelens.rules.rule import Severity


def warnings_of(case):
    return [each for each in case.analyzer().results() if each.rule.severity is not Severity.INFO]


@pytest.mark.parametrize(
    ("name", "valid", "wrong", "function"),
    [
        ("assume-and-range", "and i32 %n, 63", "and i32 %n, 15", "assumed"),
        ("assume-and-range", "range(i32 0, 64)", "range(i32 0, 128)", "id_range"),
        ("assume-and-range", "range(i32 1024, 4096)", "range(i32 100, 4096)", "argument_range"),
        ("blockdim-padded-loop", "sub i32 %up, %rest", "sub i32 %n, 0", "padded"),
        (
            "callee-sees-other-ids",
            '"64,64" !reqd_work_group_size !{i32 64',
            '"128,128" !reqd_work_group_size !{i32 128',
            "f",
        ),
        ("callee-sees-other-ids", "ult i32 %id, 64", "ult i32 %id, 128", "g"),
        ("elected-by-mbcnt", "icmp eq i32 %rank, 0", "icmp ult i32 %id, 5", "leader"),
        ("not-free-inputs", "[i32 0, i32 0, i32 1", "[i32 0, i32 1, i32 1", "table"),
        ("not-free-inputs", "sext i1 %u", "zext i1 %u", "mask"),
    ],
)
def test_only_the_wrong_relative_warns(cases, name, valid, wrong, function):
    case = cases[f"false-warning/{name}"]
    assert not warnings_of(case)
    assert [each.function for each in warnings_of(Case(name, case.text.replace(valid, wrong)))] == [function]


def test_polling_a_flag_is_no_lock(cases):
    assert not warnings_of(cases["false-warning/atomic-poll"])


@pytest.mark.parametrize(("flags", "is_same"), [("contract", False), ("", True)])
def test_lanes_round_differently_if_the_first_step_of_a_reduction_is_fused(cases, flags, is_same):
    case = cases["false-warning/butterfly-fma"]
    facts = (
        Case("", case.text.replace(" contract float", f" {flags} float"))
        .analyzer()
        .facts_at(case.marked_lines[0])
    )
    assert (facts.get(Lanes).agreement(facts.function.values["x6"]) is Agreement.SAME) == is_same


def test_one_early_return_is_one_finding_and_its_cure_silences_it(cases):
    case = cases["false-warning/early-return-barriers"]
    [found] = warnings_of(case)
    assert [found.span.line] == case.marked_lines
    assert "hang" not in found.message
    assert "guard their work" in found.message
    store = "  store float %v, ptr addrspace(1) %po\n"
    guarded = case.text.replace("br i1 %c, label %w, label %done", "br label %w").replace(
        store, f"  br i1 %c, label %write, label %done\nwrite:\n{store}"
    )
    assert not warnings_of(Case("", guarded))
