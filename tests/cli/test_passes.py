"""A dump is a timeline. The dumps are opt's and llc's own, and they are the judges too."""

import json
import re
from pathlib import Path

import pytest

from tests.support.engine import analyzer_of
from tests.support.samples import WATERFALL
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.text.span import Edit, Span

ROWS = """\
target triple = "amdgcn-amd-amdhsa"
define i32 @other(i32 %x) #1 {
  %same = add i32 %x, 0
  ret i32 %same
}
define amdgpu_kernel void @rows(ptr addrspace(8) %table, ptr addrspace(1) %out, i32 %n) #0 {
entry:
  %row = add i32 %n, 0
  %offset = shl i32 %row, 8
  br label %next
next:
  %value = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %table, i32 0, i32 %offset, i32 0)
  store i32 %value, ptr addrspace(1) %out
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
attributes #1 = { nounwind }
"""

# %offset is uniform until StructurizeCFG merges the early exit's path with the others.
EARLY_EXIT = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @steps(ptr addrspace(8) %table, ptr addrspace(1) %out, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %small = icmp slt i32 %n, 8
  br i1 %small, label %join, label %large
large:
  %odd = icmp eq i32 %id, 5
  br i1 %odd, label %exit, label %more
more:
  %twice = mul i32 %n, %n
  store volatile i32 1, ptr addrspace(1) %out
  br label %join
join:
  %offset = phi i32 [ 0, %entry ], [ %twice, %more ]
  %value = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %table, i32 0, i32 %offset, i32 0)
  %old = atomicrmw add ptr addrspace(1) %out, i32 %value syncscope("agent") monotonic
  br label %exit
exit:
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
"""

# Reg2Mem moves %sum to the stack, from where LLVM takes any load for divergent.
LOOP = """\
target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @sums(ptr addrspace(1) %out, i32 %n) "target-cpu"="gfx942" {
entry:
  %sum = add i32 %n, 0
  %twice = shl i32 %sum, 1
  br label %next
next:
  %more = add i32 %twice, 7
  store i32 %more, ptr addrspace(1) %out
  ret void
}
"""


PIPELINES = ("instsimplify", "instsimplify,structurizecfg")


def has_divergent_offset(llvm, text):
    printed = llvm.run("opt", "-disable-output", "-passes=print<uniformity>", text=text).stderr
    return bool(re.search(r"DIVERGENT: .*buffer.load", printed))


def dump(llvm, text, pipeline, *flags):
    ran = llvm.run("opt", "-disable-output", f"-passes={pipeline}", *flags, text=text)
    assert ran.returncode == 0, ran.stderr
    Path("dump.ll").write_text(ran.stderr)


def passes(wavelens):
    ran = wavelens("passes", "dump.ll", "--format", "json")
    assert (ran.status, ran.err) == (0, "")
    return json.loads(ran.out)


def waterfalls(reports):
    return [each for each in reports if each["rule"] == "waterfall-loop"]


@pytest.mark.parametrize(
    "flags",
    [
        ["-print-changed"],
        ["-print-changed=diff"],
        ["-print-changed=cdiff-quiet"],
        ["-print-changed", "-print-module-scope"],
    ],
    ids=" ".join,
)
def test_the_pass_that_brings_in_a_waterfall_loop_is_named(wavelens, llvm, flags):
    before, after = (llvm.run("opt", "-S", f"-passes={each}", text=EARLY_EXIT).stdout for each in PIPELINES)
    assert [has_divergent_offset(llvm, each) for each in (before, after)] == [False, True]
    assert "s_cbranch_execnz" in llvm.run("llc", "-o", "-", text=after).stdout
    dump(llvm, EARLY_EXIT, PIPELINES[1] + ",instsimplify,adce", *flags)
    if "quiet" in flags[0]:  # That form leaves out the module at the start.
        start = llvm.run("opt", "-S", text=EARLY_EXIT).stdout
        Path("dump.ll").write_text(f"*** IR Dump At Start ***\n{start}{Path('dump.ll').read_text()}")
    found = passes(wavelens)
    [culprit] = [each for each in found if waterfalls(each["new"])]
    assert (culprit["pass"], culprit["function"]) == ("StructurizeCFGPass", "steps")
    assert not [each for each in found if waterfalls(each["gone"])]
    [once] = waterfalls(json.loads(wavelens("check", "dump.ll", "--format", "json").out))
    assert (once["pass"], once["line"]) == (culprit["pass"], waterfalls(culprit["new"])[0]["line"])
    assert "buffer.load" in Path("dump.ll").read_text().split("\n")[once["line"] - 1]


def test_llcs_own_dump_names_the_pass_too(wavelens, llvm):
    """It prints that pass's work region by region, with no header."""
    compiled = llvm.run("llc", "-print-after-all", "-o", "-", text=EARLY_EXIT)
    assert "s_cbranch_execnz" in compiled.stdout
    Path("dump.ll").write_text(compiled.stderr)
    found = passes(wavelens)
    [culprit] = [each for each in found if waterfalls(each["new"])]
    assert (culprit["pass"], culprit["function"]) == ("Structurize control flow (structurizecfg)", "steps")
    assert "%value" in [each["value"] for each in culprit["turned_divergent"]]
    [scan] = [each for each in found if "llvm.amdgcn.ballot.i64" in each["cross_lane_added"]]
    assert "amdgpu-atomic-optimizer" in scan["pass"]
    checked = json.loads(wavelens("check", "dump.ll", "--format", "json").out)
    assert [each["rule"] for each in checked if each["severity"] != "info"] == ["waterfall-loop"]


def test_a_dump_that_cannot_be_read_shares_the_blame(wavelens):
    function = ROWS[ROWS.index("define amdgpu_kernel") : ROWS.index("attributes")]
    divergent = function.replace("add i32 %n, 0", "call i32 @llvm.amdgcn.workitem.id.x()")
    loop = "*** IR Dump After LICMPass on loop %next in function rows ***\n; Loop:\nnext:\n  br label %next\n"
    after = f"*** IR Dump After GVNPass on rows ***\n{divergent}"
    Path("dump.ll").write_text(f"*** IR Dump At Start ***\n{ROWS}{loop}{after}")
    assert [each["analysed"] for each in passes(wavelens)] == [True, False, True]
    [found] = waterfalls(json.loads(wavelens("check", "dump.ll", "--format", "json").out))
    assert (found["pass"], "LICMPass brought it in" in found["notes"][-1]["message"]) == ("GVNPass", True)


@pytest.mark.parametrize("flag", ["-print-changed", "-print-changed=diff"])
@pytest.mark.parametrize("is_named", [True, False])
def test_the_pass_that_makes_a_value_divergent_is_named(wavelens, llvm, flag, is_named):
    text = LOOP if is_named else llvm.run("opt", "-S", "-passes=strip", text=LOOP).stdout

    def is_divergent_after(pipeline):
        printed = llvm.run(
            "opt", "-disable-output", f"-passes={pipeline},print<uniformity>", text=text
        ).stderr
        return bool(re.search(r"DIVERGENT: .* = add i32 .*, 7", printed))

    assert (is_divergent_after("instsimplify"), is_divergent_after("instsimplify,reg2mem")) == (False, True)
    dump(llvm, text, "instsimplify,reg2mem", flag)
    [culprit] = [each for each in passes(wavelens) if each["turned_divergent"]]
    [value] = culprit["turned_divergent"]
    assert culprit["pass"] == "RegToMemPass"
    assert Path("dump.ll").read_text().split("\n")[value["line"] - 1].endswith(", 7")
    assert "turned divergent: " + value["value"] in wavelens("passes", "dump.ll").out


def verdict_on(analyzer, line):
    facts = analyzer.facts_at(line)
    [value] = [each for each in facts.function.instructions if each.name == "y"]
    return facts.get(Uniformity).is_divergent(value)


@pytest.mark.parametrize("renumbered", [False, True])
def test_a_functions_dump_takes_the_rest_from_the_module_before_it(wavelens, cases, renumbered):
    case = cases["lit/dump-forgets-module"]
    module, banner, function = case.text.rpartition("; *** IR Dump After")
    if renumbered:
        function = function.replace("#0", "#3").replace("!0", "!5")
    Path("dump.ll").write_text(module + banner + function)
    assert not verdict_on(analyzer_of(module + banner + function), *case.marked_lines)
    start, after = passes(wavelens)
    assert (len(waterfalls(start["new"])), after["new"], after["gone"]) == (1, [], [])


def test_an_edit_to_the_module_reaches_the_dumps_below_it(cases):
    case = cases["lit/dump-forgets-module"]
    analyzer = analyzer_of(case.text)
    assert not verdict_on(analyzer, *case.marked_lines)
    line = case.text.split("\n").index("!0 = !{i32 64, i32 4, i32 1}")
    analyzer.apply(Edit(Span(line, 0, line + 1, 0), "!0 = !{i32 4, i32 64, i32 1}\n"))
    assert verdict_on(analyzer, *case.marked_lines)


def test_a_finding_outside_a_dump_has_no_pass(wavelens):
    Path("a.ll").write_text(WATERFALL)
    assert {each["pass"] for each in json.loads(wavelens("check", "--format", "json").out)} == {None}
    ran = wavelens("passes", "a.ll")
    assert (ran.status, "holds no dump" in ran.err) == (2, True)
