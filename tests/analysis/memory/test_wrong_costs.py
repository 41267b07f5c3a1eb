"""Each case in `wrong-cost` that is about accesses, and its relatives."""

import pytest

from tests.analysis.memory.kernels import RULES, access, costs_of, kernel, messages, strided
from tests.support.engine import analyzer_of
from wavelens.analysis.memory.costs import Costs
from wavelens.analysis.memory.reasons import offsets_of, why_unknown
from wavelens.engine.reporting import with_distant_notes

ONE_WAVE = {"chosen_workgroup_size": (64, 1, 1)}
BARRIER = "call void @llvm.amdgcn.s.barrier()"


@pytest.mark.parametrize(
    ("name", "rule", "words"),
    [
        ("blockdim-not-folded", "lds-bank-conflict", "has a 32-way"),
        ("dead-stores-to-scratch", "scratch-array", "stays in scratch"),
        ("gfx950-column-read-silent", "lds-bank-conflict", "16- to 32-way"),
        ("gfx950-column-read-silent", "lds-bank-conflict", "pad each row from 128 to 132 bytes"),
        (
            "narrow-wrong-reason-alignment",
            "narrow-accesses",
            "may wrap between two of them; index with `int`",
        ),
        ("pad-cure-first-pass-only", "lds-bank-conflict", "in its first pass"),
        ("split-mask-called-uncoalesced", "narrow-accesses", "`%n` is not known to be a multiple of 16"),
    ],
)
def test_the_case_is_reported_on_its_marked_line(cases, name, rule, words):
    case = cases[f"wrong-cost/{name}"]
    [found] = case.analyzer(rule).results()
    assert (found.span.line in case.marked_lines, words in found.message) == (True, True), found.message


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("dead-stores-to-scratch.ok", None),
        ("half3-uncoalesced", None),
        ("mfma-epilogue-noise", None),
        ("narrow-across-barriers", "narrow-accesses"),
        ("narrow-vector-division", None),
        ("split-mask-called-uncoalesced", "uncoalesced-access"),
        ("struct-buffer-stride", None),
    ],
)
def test_the_case_is_quiet(cases, name, rules):
    assert not cases[f"wrong-cost/{name}"].analyzer(rules).results()


def test_a_stride_that_doubles_gets_no_cure(cases):
    [found] = cases["wrong-cost/pad-cure-first-pass-only"].analyzer(RULES).results()
    assert ";" not in found.message


def test_the_fields_of_a_descriptor_decide_the_lines(cases):
    case = cases["wrong-cost/buffer-descriptor-fields"]
    analyzer = case.analyzer()
    costs = [analyzer.facts_at(line).get(Costs).all for line in case.marked_lines]
    assert [costed.cost.lines.touched for [costed] in costs] == [1, 64, 64]


def test_an_odd_size_needs_the_lines_of_its_own_bytes(cases):
    case = cases["wrong-cost/half3-uncoalesced"]
    [line] = case.marked_lines
    costed = next(each for each in case.analyzer().facts_at(line).get(Costs).all if each.access.size == 6)
    assert costed.cost.lines == (4, 3)


def row_stores(offsets, between=""):
    """Each lane stores 16 bytes at each of those offsets in a row of 1,024 bytes."""
    steps = ["%row = getelementptr [1024 x i8], ptr addrspace(1) %g, i32 %id"]
    for at in offsets:
        steps.append(f"%p{at} = getelementptr i8, ptr addrspace(1) %row, i32 {at}")
        steps.append(f"store <4 x i32> zeroinitializer, ptr addrspace(1) %p{at}; {between}")
    return kernel(";".join(steps))


@pytest.mark.parametrize(
    ("offsets", "is_reported"),
    [
        (range(0, 128, 16), False),
        (range(112, -1, -16), False),
        (range(0, 96, 16), False),
        ([0], True),
        ([0, 16], True),
        # Many stores, but each to a line of its own.
        (range(0, 1024, 128), True),
    ],
)
def test_stores_are_judged_by_how_much_of_their_lines_they_fill_together(offsets, is_reported):
    assert bool(messages(row_stores(offsets), "uncoalesced-access")) == is_reported


def test_lanes_that_a_constant_mask_turns_off_do_not_part_neighbours():
    """Triton leaves some waves out of a store when they hold a second copy of the block."""
    steps = [descriptor(), "%row = shl i32 %id, 9; %on = icmp ult i32 %id, 64"]
    for at in range(0, 128, 16):
        steps.append(f"%a{at} = or i32 %row, {at}; %o{at} = select i1 %on, i32 %a{at}, i32 -2147483648")
        steps.append(
            "call void @llvm.amdgcn.raw.ptr.buffer.store.v4i32"
            f"(<4 x i32> zeroinitializer, ptr addrspace(8) %b, i32 %o{at}, i32 0, i32 0)"
        )
    assert messages(kernel(";".join(steps[:4])), "uncoalesced-access")
    assert not messages(kernel(";".join(steps)), "uncoalesced-access")


def descriptor(stride=0, extent=2147483646, flags=0x27000):
    return (
        "%b = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p1"
        f"(ptr addrspace(1) %g, i16 {stride}, i64 {extent}, i32 {flags})"
    )


def record_load(**fields):
    load = "%x = call i32 @llvm.amdgcn.struct.ptr.buffer.load.i32(ptr addrspace(8) %b, i32 %id, i32 0, i32 0, i32 0)"  # noqa: E501
    [costed], facts = costs_of(kernel(f"{descriptor(**fields)}; {load}", ", i16 %stride"), **ONE_WAVE)
    return costed, facts


@pytest.mark.parametrize(
    ("fields", "offsets"),
    [
        ({"stride": 256}, [0, 256, 512, 768]),
        ({"stride": 256, "extent": 2}, [0, 256, None, None]),
        # Bit 15 interleaves runs of records word by word.
        ({"stride": 256 - 32768}, [0, 4, 8, 12]),
        # Bit 23 adds the lane's number to the index.
        ({"stride": 16, "flags": 1 << 23}, [0, 32, 64, 96]),
    ],
)
def test_a_record_lies_where_its_descriptor_says(fields, offsets):
    assert offsets_of(record_load(**fields)[0])[:4] == offsets


def test_a_run_time_stride_in_a_descriptor_leaves_the_cost_unknown():
    costed, facts = record_load(stride="%stride")
    assert (costed.cost.lines, "descriptor's stride" in why_unknown(costed, facts)) == (None, True)


@pytest.mark.parametrize(
    ("cpu", "kind", "size", "stride", "degrees"),
    [
        ("gfx942", "load", 4, 128, "32-way"),
        ("gfx950", "load", 4, 256, "32- to 64-way"),
        ("gfx950", "load", 2, 256, "16- to 64-way"),
        ("gfx1100", "load", 2, 128, "16- to 32-way"),
        ("gfx1030", "load", 4, 128, "16- to 32-way"),
        ("gfx1250", "store", 4, 256, "16- to 32-way"),
    ],
)
def test_an_unsure_model_gives_the_range_over_all_of_them(cpu, kind, size, stride, degrees):
    assert str(strided(cpu, kind, size, stride).degrees) == degrees


def test_a_conflict_that_some_model_lacks_is_not_reported():
    text = kernel(f"%at = shl i32 %id, 3; {access('store', 4)}")
    assert messages(text, "lds-bank-conflict", "gfx942")
    assert not messages(text, "lds-bank-conflict", "gfx1100")


def in_loop(start, step, body):
    """%i takes the value `start`, and then `step`."""
    return kernel(
        f"br label %top; top:; br label %loop; loop:; %i = phi i32 [ {start}, %top ], [ %next, %loop ];"
        f"{body}; %next = {step}; %go = icmp ult i32 %next, %n; br i1 %go, label %loop, label %done; done:"
    )


@pytest.mark.parametrize(
    ("start", "step", "address", "has_cure"),
    [
        (0, "add i32 %i, 4", "%row = shl i32 %id, 7; %at = add i32 %row, %i", True),
        (128, "shl i32 %i, 1", "%at = mul i32 %id, %i", False),
        (7, "add i32 %i, 1", "%at = shl i32 %id, %i", False),
    ],
)
def test_a_cure_must_hold_in_every_pass(start, step, address, has_cure):
    [message] = messages(in_loop(start, step, f"{address}; {access('load', 4)}"), "lds-bank-conflict")
    assert ("to remove it" in message, "in its first pass" in message) == (has_cure, not has_cure)


@pytest.mark.parametrize(("distance", "width"), [("1", 8), ("%i", 4)])
def test_accesses_merge_only_if_they_are_neighbours_in_every_pass(distance, width):
    body = (
        "%p = getelementptr i64, ptr addrspace(3) @lds, i32 %id; %a = load i32, ptr addrspace(3) %p, align 8;"
        f"%q = getelementptr i32, ptr addrspace(3) %p, i32 {distance}; %b = load i32, ptr addrspace(3) %q"
    )
    costs, _ = costs_of(in_loop(1, "shl i32 %i, 1", body))
    assert [each.machine.pieces[0].size for each in costs] == [width, width]


def halves_across_lanes(between):
    steps = ["%p = getelementptr i16, ptr addrspace(1) %g, i32 %id"]
    for at in range(8):
        steps.append(f"%p{at} = getelementptr i16, ptr addrspace(1) %p, i32 {at * 1024}")
        steps.append(f"store i16 0, ptr addrspace(1) %p{at}; {between}")
    return kernel(";".join(steps))


def test_no_wide_access_is_proposed_across_a_barrier():
    assert messages(halves_across_lanes(""), "narrow-accesses")
    assert not messages(halves_across_lanes(BARRIER), "narrow-accesses")


TRITON = "@global_smem = external addrspace(3) global [0 x i8]"


def test_a_layout_that_triton_chose_has_figures_but_no_finding():
    body = f"%at = shl i32 %id, 7; {access('load', 4)}"
    [costed], _ = costs_of(kernel(body, after=TRITON))
    assert (costed.cost.degrees.least, messages(kernel(body, after=TRITON))) == (32, [])
    assert messages(kernel(body))


@pytest.mark.parametrize(("step", "count"), [(4, 0), (128, 1)])
def test_a_block_of_many_copies_is_judged_as_a_whole(step, count):
    steps = ["%row = getelementptr [8192 x i8], ptr addrspace(1) %g, i32 %id"]
    for at in range(32):
        steps.append(f"%p{at} = getelementptr i8, ptr addrspace(1) %row, i32 {at * step}")
        steps.append(f"store i32 0, ptr addrspace(1) %p{at}, !dbg !0")
    found = messages(kernel(";".join(steps), after=f"{TRITON}\n!0 = !DILocation(line: 1, scope: !0)"))
    assert ["like 31 more" in each for each in found] == [True] * count


PADDED = """@tile = internal addrspace(3) global [1024 x float] poison, align 16 ; CHANGES
define amdgpu_kernel void @k(float %v) "target-cpu"="gfx1100" !reqd_work_group_size !{i32 32, i32 8, i32 1} {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %row = shl i32 %y, 5 ; CHANGES
  %index = add i32 %row, %x
  %along = getelementptr float, ptr addrspace(3) @tile, i32 %index
  store float %v, ptr addrspace(3) %along
  %below = getelementptr i8, ptr addrspace(3) %along, i32 1024 ; CHANGES
  store float %v, ptr addrspace(3) %below
  %across = getelementptr [32 x float], ptr addrspace(3) @tile, i32 %x, i32 %y ; CHANGES
  %beside = getelementptr i8, ptr addrspace(3) %across, i32 32
  %a = load float, ptr addrspace(3) %beside
  ret void
}
"""


def test_a_padding_cure_leads_to_every_line_that_must_change_and_then_holds():
    analyzer = analyzer_of(PADDED, RULES)
    [found] = with_distant_notes(analyzer, analyzer.results())
    marked = [number for number, line in enumerate(PADDED.split("\n")) if line.endswith("CHANGES")]
    assert sorted(note.span.line for note in found.notes) == marked
    cured = PADDED
    changes = {
        "1024 x": "1056 x",
        "shl i32 %y, 5": "mul i32 %y, 33",
        "i32 1024": "i32 1056",
        "[32 x": "[33 x",
    }
    for old, new in changes.items():
        cured = cured.replace(old, new)
    assert not analyzer_of(cured, RULES).results()
