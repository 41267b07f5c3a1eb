"""The small cases of kernels that give wrong results, and their cured twins."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.engine import findings, fixed
from wavelens.ide.hover import hover_at
from wavelens.rules.page import page_of
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

CASES = Path(__file__).parent.parent / "cases"
EXAMPLE = Path(__file__).parents[2] / "examples" / "race.ll"
WRONG_RESULTS = {
    "async-copy-over-pending-reads": ("unfinished-copy", "may still be in flight"),
    "ballot-truncated-wave64": ("narrow-ballot", "lanes 32 to 63"),
    "barrier-count-differs-by-wave": ("lds-race", "wave 0 passes this barrier and wave 2 does not"),
    "descriptor-flags-of-cdna-on-rdna": ("foreign-descriptor-flags", "are for gfx9"),
    "lds-atomic-never-zeroed": ("uninitialised-read", "nothing has written"),
    "lds-out-of-bounds": ("out-of-bounds", "work-items 128-255 write past the end of `@s`"),
    "lds-uninitialised": ("uninitialised-read", "`@s[255]`"),
    "race-buffer-reused-in-loop": ("lds-race", "may be overwritten before it is read"),
    "race-fence-without-barrier": ("lds-race", "the read may come too early"),
    "race-missing-barrier": ("lds-race", "lane 63 of wave 3 reads `@s[0]`, and lane 0 of wave 0 writes it"),
    "race-read-then-leader-writes": ("lds-race", "may be overwritten before it is read"),
    "race-write-write": ("lds-race", "with different values"),
    "shuffle-from-inactive-lane": ("absent-lane", "reads lane 32, which is inactive here"),
    "shuffle-into-partial-wave": ("absent-lane", "the last wave of 88 work-items has 24 lanes"),
    "wave64-constant-in-wave32": ("absent-lane", "lies outside a wave of 32"),
}
NEEDING_ARGUMENTS = {
    "descriptor-size-wraps": (
        "wrapped-index",
        "65,536 * 70,000 = 4,587,520,000",
        ["in=buffer:5GB", "out=buffer:256", "rows=70000", "pitch=65536", "row=1"],
    ),
    "prefetch-one-past-the-end": (
        "out-of-bounds",
        "past the end of `%pages`, which has 16 bytes",
        ["pages=buffer:16", "pool=buffer:256", "out=buffer:256", "n=4"],
    ),
    "shuffle-copied-into-both-arms": (
        "absent-lane",
        "reads lane 63, which is inactive here",
        ["list=buffer:160", "out=buffer:512", "n=40", "goal=0"],
    ),
}


def warnings_in(case):
    return [result for result in case.analyzer().results() if result.rule.severity is not Severity.INFO]


def test_every_case_is_listed():
    for folder, listed in (("wrong-result", WRONG_RESULTS), ("needs-arguments", NEEDING_ARGUMENTS)):
        assert {path.name.split(".")[0] for path in (CASES / folder).glob("*.ll")} == set(listed)


@pytest.mark.parametrize("name", WRONG_RESULTS)
def test_one_warning_at_the_marked_line(name, cases):
    case, (rule, words) = cases[f"wrong-result/{name}"], WRONG_RESULTS[name]
    (found,) = warnings_in(case)
    assert (found.rule.name, [found.span.line]) == (rule, case.marked_lines)
    assert words in found.message


@pytest.mark.parametrize("path", sorted(CASES.glob("*/*.ok.ll")), ids=lambda path: path.stem)
def test_no_twin_warns(path, cases):
    case = cases[f"{path.parent.name}/{path.stem}"]
    assert not warnings_in(case)
    assert not case.analyzer("half-reduced").results()


@pytest.mark.parametrize(("name", "words"), [("", "mode 0"), (".ok", "mode 3")])
def test_the_hover_decodes_descriptor_flags(name, words, cases):
    case = cases[f"wrong-result/descriptor-flags-of-cdna-on-rdna{name}"]
    flags = re.search(r"= call .*make.buffer.rsrc.* i32 ([0-9]+)\)", case.text)
    before = case.text[: flags.start(1)].split("\n")
    assert words in hover_at(case.analyzer(), "file:///k.ll", len(before) - 1, len(before[-1])).markdown


def test_fences_that_are_not_needed(cases):
    assert not warnings_in(cases["false-warning/fence-not-needed"])


@pytest.mark.parametrize("name", ["reduce-32-of-64-lanes", "wave32-partials-dropped"])
def test_what_may_be_meant_is_an_info(name, cases):
    case = cases[f"needs-intent/{name}"]
    assert [found.span.line for found in case.analyzer("half-reduced").results()] == case.marked_lines
    assert not warnings_in(case)


@pytest.mark.parametrize("name", NEEDING_ARGUMENTS)
def test_run_finds_what_needs_arguments(name, cases, wavelens):
    rule, words, arguments = NEEDING_ARGUMENTS[name]
    case = cases[f"needs-arguments/{name}"]
    flags = ["--mcpu", case.mcpu, "--format", "json", *(f"--arg={each}" for each in arguments)]

    def warnings_of(name):
        found = json.loads(wavelens("run", cases.path(name), *flags).out)
        return [each for each in found if each["severity"] != "info"]

    (found,) = warnings_of(case.name)
    assert (found["rule"], [found["line"] - 1]) == (rule, case.marked_lines)
    assert words in found["message"]
    assert not warnings_of(f"{case.name}.ok")
    assert not warnings_in(case)


@pytest.mark.parametrize(
    "name", ["race-buffer-reused-in-loop", "lds-uninitialised", "wave64-constant-in-wave32"]
)
def test_the_command_in_a_finding_shows_it(name, cases, wavelens):
    case = cases[f"wrong-result/{name}"]
    checked = wavelens("check", cases.path(case.name), "--mcpu", case.mcpu, "--format", "json")
    (found,) = (each for each in json.loads(checked.out) if each["severity"] == "warning")
    message, command = re.fullmatch(r"(.*); to see it: `wavelens (.*)`", found["message"]).groups()
    ran = wavelens(*shlex.split(command), "--format", "json")
    assert ran.status == 1
    assert [each["message"] for each in json.loads(ran.out) if each["severity"] == "warning"] == [message]


@pytest.mark.parametrize(
    "name",
    [
        "async-copy-over-pending-reads",
        "race-buffer-reused-in-loop",
        "race-fence-without-barrier",
        "race-missing-barrier",
        "race-read-then-leader-writes",
    ],
)
def test_the_fix_ends_the_race_and_compiles(name, cases, llvm):
    case, rule = cases[f"wrong-result/{name}"], WRONG_RESULTS[name][0]
    assert fixed(case.text, rule, unsafe=False, mcpu=case.mcpu) == case.text
    after = case._replace(text=fixed(case.text, rule, mcpu=case.mcpu))
    assert not warnings_in(after)
    assert llvm.llc(after.text, case.mcpu).returncode == 0


@pytest.mark.parametrize("name", ["barrier-count-differs-by-wave", "race-write-write"])
def test_no_fix_where_a_barrier_would_not_help(name, cases):
    assert [found.fix for found in warnings_in(cases[f"wrong-result/{name}"])] == [None]


def test_the_example_has_both_accesses_and_their_overlap():
    text = EXAMPLE.read_text()
    (found,) = findings(text)
    picture, lines = found.finding.detail, text.split("\n")
    assert "load float" in lines[found.span.line]
    assert "store float" in lines[found.notes[0].span.line]
    assert (picture.earlier.verb, picture.later.verb, picture.overlap) == ("writes", "reads", (range(1024),))
    assert picture.later.offsets == tuple(4 * (255 - item) for item in picture.later.items)
    assert not findings(fixed(text))


@pytest.mark.parametrize(("group", "wraps"), [(70_000, True), (30_000, False)])
def test_the_far_end_of_a_large_tensor(group, wraps, wavelens, tmp_path):
    (tmp_path / "k.ll").write_text(page_of(all_rules()["wrapped-index"]).before)
    found = json.loads(wavelens("run", "k.ll", "--group", group, "--format", "json").out)
    assert [each["rule"] for each in found if each["severity"] != "info"] == ["wrapped-index"] * wraps


def test_only_the_users_launch_looks_for_races_in_global_memory(wavelens, tmp_path):
    text = (
        EXAMPLE.read_text().replace("addrspace(3)", "addrspace(1)").replace("] poison", "] zeroinitializer")
    )
    (tmp_path / "k.ll").write_text(text)
    assert not findings(text)
    found = json.loads(wavelens("run", "k.ll", "--arg=data=buffer:1024", "--format", "json").out)
    assert [each["rule"] for each in found if each["severity"] != "info"] == ["lds-race"]


def test_unwritten_memory_in_a_lit_test_is_reported_only_by_run(cases, wavelens, tmp_path):
    text = "; RUN: llc -mtriple=amdgcn -mcpu=gfx942 < %s\n" + cases["wrong-result/lds-uninitialised"].text
    (tmp_path / "k.ll").write_text(text)
    assert not findings(text, "uninitialised-read")
    assert "uninitialised-read" in wavelens("run", "k.ll").out


def test_stating_the_shape_settles_the_matter():
    text = page_of(all_rules()["unstated-group-shape"]).before
    rules = ("unstated-group-shape", "lds-race")
    for comment, expected in (("", rules[:1]), ("256", rules[1:]), ("64", ())):
        stated = f"; wavelens: workgroup-size={comment}\n{text}" if comment else text
        assert tuple(found.rule.name for found in findings(stated, rules, mcpu="gfx942")) == expected
