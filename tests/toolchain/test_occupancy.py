"""The model of occupancy against llc, and the findings on what decides a kernel's speed."""

import json
import subprocess
from pathlib import Path

import pytest

from wavelens.amdgpu.occupancy import limit_of
from wavelens.toolchain.assembly_figures import functions_in

GPUS = [
    "gfx700",
    "gfx906",
    "gfx90a",
    "gfx950",
    "gfx1010",
    "gfx1030",
    "gfx1100",
    "gfx1102",
    "gfx1201",
    "gfx1250",
]


def kernel(name="k", clobbers="", lds=0, lanes=256, features=""):
    attributes = f'"amdgpu-flat-work-group-size"="{lanes},{lanes}" "target-features"="{features}"'
    return f"""@lds.{name} = addrspace(3) global [{lds or 1} x i8] poison
define amdgpu_kernel void @{name}() {attributes} {{
  call void asm sideeffect "", "{clobbers}"()
  {f"store volatile i8 0, ptr addrspace(3) @lds.{name}" if lds else ""}
  ret void
}}
"""


def figures(llc, gpu, kernels):
    command = [llc.path, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={gpu}"]
    found = functions_in(
        subprocess.run(command, input="".join(kernels), capture_output=True, text=True).stdout
    )
    assert len(found) == len(kernels)
    return found


@pytest.mark.parametrize("gpu", GPUS)
def test_the_model_gives_llcs_occupancy_and_its_limit(llc, gpu):
    modes = ["", "+wavefrontsize64", "+cumode"] if len(gpu) == 7 and gpu != "gfx1250" else [""]
    kernels = [
        kernel(f"vgprs.{index}.{last}", f"~{{v{last}}}", features=mode)
        for index, mode in enumerate(modes)
        for last in (23, 24, 64, 95, 96, 128, 170, 255)
    ]
    kernels += (kernel(f"sgprs.{last}", f"~{{s{last}}}") for last in (50, 80, 95))
    # These sizes are whole granules on every GPU, since LLVM 22 does not round them up.
    kernels += (
        kernel(f"lds.{index}.{size}", lds=size, lanes=128, features=mode)
        for index, mode in enumerate(modes)
        for size in (10240, 20480, 30720)
    )
    for function in figures(llc, gpu, kernels):
        resources, occupant, limit = function.resources, function.occupant, function.name.partition(".")[0]
        expected = {
            "vgprs": occupant.waves_that_vgprs_allow(resources.vgprs),
            "sgprs": occupant.waves_that_sgprs_allow(resources.sgprs),
            "lds": occupant.waves_that_lds_allows(resources.lds_bytes),
        }[limit]
        assert min(expected, occupant.most_waves) == resources.occupancy, function.name
        assert limit_of(resources, occupant) == ("hardware" if expected >= occupant.most_waves else limit)


def messages(wavelens, text, rule):
    Path("a.ll").write_text(text)
    ran = wavelens("check", "--compile", "--mcpu=gfx942", "--select", rule, "--format=json")
    return [each["message"] for each in json.loads(ran.out)]


def test_a_near_step_is_reported_and_its_cure_works(wavelens, llc, cases):
    [message] = messages(
        wavelens, (cases.root / "wrong-cost/occupancy-cliff.ll").read_text(), "occupancy-cliff"
    )
    assert message.startswith("258 VGPRs is 2 over the limit for 2 waves a SIMD; try `waves_per_eu=2`")
    [message] = messages(wavelens, kernel(lds=33_792), "occupancy-cliff")
    assert message.startswith("33,792 bytes of LDS is 1,024 over the limit for 2 waves")
    cured = figures(llc, "gfx942", [kernel("a", "~{v255}"), kernel("b", lds=32_768)])
    assert [each.resources.occupancy for each in cured] == [2, 2]


def test_no_cliff_is_reported_when_it_is_far_or_something_else_is_in_the_way(wavelens, llc):
    kernels = [
        kernel("far", "~{v255},~{a40}"),
        kernel("also_lds", "~{v255},~{a1}", lds=40_000),
        kernel("many_waves", "~{v65}"),
        # Two groups of 512 lanes need 4 waves a SIMD, so room for 3 would buy nothing.
        kernel("whole_groups", "~{v169}", lanes=512),
    ]
    assert messages(wavelens, "".join(kernels), "occupancy-cliff") == []


LOOP = """define amdgpu_kernel void @k(ptr addrspace(1) %p, float %sum, i32 %n) {
entry:
  %one = insertelement <8 x float> poison, float %sum, i32 0
  %all = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
  br label %outer
outer:
  %j = phi i32 [ 0, %entry ], [ %j.next, %latch ]
  br label %inner
inner:
  %i = phi i32 [ %j, %outer ], [ %next, %inner ]
  %row = getelementptr <8 x float>, ptr addrspace(1) %p, i32 %i
  %x = load volatile <8 x float>, ptr addrspace(1) %row
  %y = fdiv <8 x float> %x, %all
  store <8 x float> %y, ptr addrspace(1) %row
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %inner, label %latch
latch:
  store volatile i32 %j, ptr addrspace(3) null
  %j.next = add i32 %j, 1
  %again = icmp ult i32 %j.next, %n
  br i1 %again, label %outer, label %done
done:
  ret void
}
"""


def test_divisions_are_reported_only_where_a_reciprocal_would_save_them(wavelens, llc):
    [message] = messages(wavelens, LOOP, "repeated-division")
    assert "8 IEEE divisions by one value" in message
    for old, new in (("%x, %all", "%all, %x"), ("fdiv", "fdiv fast")):
        assert messages(wavelens, LOOP.replace(old, new), "repeated-division") == []


def test_only_the_innermost_loop_is_counted(wavelens, llc):
    Path("a.ll").write_text(LOOP)
    [code] = json.loads(wavelens("isa", "a.ll", "--mcpu=gfx942", "--format=json").out)
    [loop] = code["loops"]
    listing = [
        row.partition("| ")[2].strip() for row in wavelens("isa", "a.ll", "--mcpu=gfx942").out.splitlines()
    ]
    start = listing.index(f"{loop['header']}:") + 1
    body = listing[
        start : next(i for i in range(start, len(listing)) if listing[i].endswith(loop["header"])) + 1
    ]
    assert (loop["memory"], loop["lds"], loop["matrix"], loop["spills"]) == (4, 0, 0, 0)
    assert loop["vector"] == sum(text.startswith("v_") for text in body)
    assert loop["waits"] == sum(text.startswith(("s_waitcnt", "s_nop")) for text in body)
    assert loop["vector"] + loop["scalar"] + loop["memory"] + loop["waits"] == len(body)
