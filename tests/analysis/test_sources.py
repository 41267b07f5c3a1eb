"""Where divergence starts. Each case also says what LLVM 22 makes of it, and that is checked too."""

import pytest

from tests.analysis.llvm_verdicts import llvm_divergent, llvm_reports
from tests.analysis.snippets import all_facts, facts_of, kernel, verdict
from wavelens.analysis.uniformity.verdicts import Uniformity

U, D, A = "uniform", "divergent", "assumed"
CALLEES = "declare i32 @f(i32)\ndeclare i32 @trusted(i32) nodivergencesource\n"


def function(convention, parameter):
    return f"define {convention} void @k({parameter} %r) {{\nret void\n}}\n"


def load(space, how="load", order=""):
    pointer = f"ptr addrspace({space})"
    return kernel(f"%q = load {pointer}, ptr addrspace(1) %p; %r = {how} i32, {pointer} %q {order}, align 4")


def call(signature, after=""):
    """`i32 readlane(...)` calls the AMDGPU intrinsic."""
    result, _, rest = signature.partition(" ")
    return kernel(f"%r = call {result} @llvm.amdgcn.{rest}", after=after)


def assembly(type, constraints, field=None):
    name, rest = ("%r", "") if field is None else ("%s", f"; %r = extractvalue {type} %s, {field}")
    return kernel(f'{name} = call {type} asm "", "{constraints},v"(i32 %t){rest}')


def register(name, type="i32"):
    return kernel(f"%r = call {type} @llvm.read_register.{type}(metadata !1)", after=f'!1 = !{{!"{name}"}}')


def sized(size, body):
    return kernel(body, size=size)


def saved_mask(field):
    return kernel(f"%s = call {{i1, i64}} @llvm.amdgcn.if(i1 %d); %r = extractvalue {{i1, i64}} %s, {field}")


ID_Y, ID_Z = (f"%r = call i32 @llvm.amdgcn.workitem.id.{axis}()" for axis in "yz")
PRIVATE = "%a = alloca <2 x i32>, addrspace(5); "
CAST = kernel(PRIVATE + "%r = addrspacecast ptr addrspace(5) %a to ptr")
ONE_LANE = '"amdgpu-flat-work-group-size"="1,1"'

# The text, wavelens's verdict on %r, and the GPU if it is not gfx900. LLVM agrees.
AGREED = {
    "kernel argument": (function("amdgpu_kernel", "i32"), U),
    "spir argument": (function("spir_kernel", "i32"), U),
    "numbered convention": (function("cc 91", "i32"), U),
    "shader argument": (function("amdgpu_ps", "i32"), D),
    "shader inreg": (function("amdgpu_cs", "i32 inreg"), U),
    "callable argument": (function("", "i32"), A),
    "callable inreg": (function("fastcc", "i32 inreg"), U),
    "chain argument": (function("amdgpu_cs_chain", "i32"), A),
    "gfx byval": (function("amdgpu_gfx", "ptr addrspace(5) byval(i32)"), U),
    "ccc byval": (function("", "ptr addrspace(5) byval(i32)"), A),
    **{f"load from {space}": (load(space), A if space in (0, 5) else U) for space in range(10)},
    "volatile load": (load(1, "load volatile"), U),
    "atomic load": (load(3, "load atomic", "seq_cst"), U),
    "divergent address": (
        kernel("%q = inttoptr i32 %t to ptr addrspace(1); %r = load i8, ptr addrspace(1) %q"),
        D,
    ),
    "atomicrmw": (kernel("%r = atomicrmw add ptr addrspace(1) %p, i32 1 seq_cst"), D),
    "cmpxchg": (kernel("%r = cmpxchg ptr addrspace(1) %p, i32 0, i32 1 seq_cst seq_cst"), D),
    "alloca": (kernel("%r = alloca i32, addrspace(5)"), U),
    "alloca of divergent size": (kernel("%r = alloca i32, i32 %t, addrspace(5)"), D),
    "freeze": (kernel("%r = freeze i32 %u"), U),
    "generic intrinsic": (kernel("%r = call i32 @llvm.umax.i32(i32 %u, i32 1)"), U),
    "generic intrinsic of divergent": (kernel("%r = call i32 @llvm.umax.i32(i32 %u, i32 %t)"), D),
    "private to flat": (CAST, U),
    "private to flat on gfx1250": (CAST, D, "gfx1250"),
    "call": (kernel("%r = call i32 @f(i32 1)", after=CALLEES), A),
    "indirect call": (kernel("%q = load ptr, ptr addrspace(1) %p; %r = call i32 %q()"), A),
    "trusted callee": (kernel("%r = call i32 @trusted(i32 %u)", after=CALLEES), U),
    "trusted call": (kernel("%r = call i32 @f(i32 %u) nodivergencesource", after=CALLEES), U),
    **{f"asm {each}": (assembly("i32", each), U) for each in ("=s", "=r", "={s4}", "=&s")},
    "asm vcc": (assembly("i64", "={vcc}"), U),
    **{f"asm {each}": (assembly("i32", each), D, "gfx908") for each in ("=v", "=a", "={v4}")},
    "asm i1": (assembly("i1", "=s"), D),
    "asm scalar field": (assembly("{i32, i32}", "=v,=s", 1), U),
    "asm vector field": (assembly("{i32, i32}", "=v,=s", 0), D),
    **{f"register {name}": (register(name), U) for name in ("exec_lo", "m0", "s3", "vcc_lo")},
    **{f"register {name}": (register(name), D) for name in ("v0", "a1")},
    "register vcc": (register("vcc", "i64"), U),
    "register vcc as i1": (register("vcc", "i1"), D),
    "condition of if": (saved_mask(0), D),
    "mask of if": (saved_mask(1), U),
    "readfirstlane": (call("i32 readfirstlane(i32 %t)"), U),
    "ballot": (call("i64 ballot(i1 %d)"), U),
    "mbcnt": (call("i32 mbcnt.lo(i32 -1, i32 0)"), D),
    "shuffle of divergent": (call("i32 wave.shuffle(i32 %t, i32 %t)"), D),
    "reduction": (call("i32 wave.reduce.umax(i32 %t, i32 0)"), A),
    "id x": (sized((64, 1, 1), "%r = call i32 @llvm.amdgcn.workitem.id.x()"), D),
    "id y": (kernel(ID_Y), D),
    "id y, flat size only": (kernel(ID_Y, attributes='"amdgpu-flat-work-group-size"="64,64"'), D),
    "id y of one row": (sized((48, 1, 2), ID_Y), U),
    "id z of short rows": (sized((48, 1, 2), ID_Z), D),
    "id y of whole waves": (sized((64, 2, 1), ID_Y), U),
    "id y of half waves": (sized((32, 2, 1), ID_Y), D),
    "id y of whole wave32s": (sized((32, 2, 1), ID_Y), U, "gfx1100"),
    "id y of 192x2": (sized((192, 2, 1), ID_Y), D),
    "wave number": (sized((200, 1, 1), "%r = lshr i32 %t, 6"), U),
    "wave number by ashr": (sized((128, 2, 1), "%r = ashr i32 %t, 7"), U),
    "wave number, no size": (kernel("%r = lshr i32 %t, 6"), D),
    "wave number of 65x2": (sized((65, 2, 1), "%r = lshr i32 %t, 6"), D),
    "short shift": (sized((256, 1, 1), "%r = lshr i32 %t, 5"), D),
    "short shift on wave32": (sized((256, 1, 1), "%r = lshr i32 %t, 5"), U, "gfx1100"),
    "shift by the id": (sized((256, 1, 1), "%r = lshr i32 64, %t"), D),
    "wave number by udiv": (sized((256, 1, 1), "%r = udiv i32 %t, 64"), D),
    "wave number after trunc": (sized((256, 1, 1), "%s = trunc i32 %t to i16; %r = lshr i16 %s, 6"), D),
    "constant mask": (sized((256, 1, 1), "%r = and i32 -64, %t"), U),
    "computed mask": (sized((256, 1, 1), "%m = shl i32 %u, 6; %r = and i32 %t, %m"), U),
    "mask with a lane bit": (sized((256, 1, 1), "%r = and i32 %t, -32"), D),
    "one work-item": (sized((1, 1, 1), "%r = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)"), U),
    "flat size of one": (kernel("%r = add i32 %t, 1", attributes=ONE_LANE), U),
}

# LLVM 22 says uniform where wavelens does not, and the other way round.
DISPUTED = {
    "set.inactive": (call("i32 set.inactive(i32 1, i32 2)"), D),
    "permlane64": (call("i32 permlane64(i32 %u)"), A),
    "ds.permute": (call("i32 ds.permute(i32 %u, i32 %u)"), D),
    "gs register": (call("i32 ds.add.gs.reg.rtn(i32 %u, i32 16)"), D),
    "barrier arrival": (call("i64 ds.atomic.barrier.arrive.rtn.b64(ptr addrspace(3) null, i64 1)"), D),
    "clamping atomic": (
        call("i32 raw.buffer.atomic.sub.clamp.u32(i32 1, <4 x i32> zeroinitializer, i32 0, i32 0, i32 0)"),
        D,
    ),
    "bvh stack": (call("{i32,i32} ds.bvh.stack.rtn(i32 %u, i32 %u, <4 x i32> zeroinitializer, i32 0)"), D),
    "masked private load": (
        kernel(
            PRIVATE + "%r = call <2 x i32> @llvm.masked.load.v2i32.p5("
            "ptr addrspace(5) %a, <2 x i1> <i1 1, i1 0>, <2 x i32> zeroinitializer)"
        ),
        A,
    ),
    "callbr": (kernel('%r = callbr i32 asm "", "=v"() to label %x []; x:'), D),
    "trusted callee of divergent": (kernel("%r = call i32 @trusted(i32 %t)", after=CALLEES), A),
    "divergent mask": (sized((256, 1, 1), "%m = shl i32 %t, 6; %r = and i32 %t, %m"), D),
    "one work-item in whole-wave mode": (
        sized((1, 1, 1), "%r = call i32 @llvm.amdgcn.strict.wwm(i32 %t)"),
        D,
    ),
    "one work-item in a callee": (f"define void @k(i32 %r) {ONE_LANE} {{\nret void\n}}", A),
    "shuffle of uniform": (call("i32 wave.shuffle(i32 %u, i32 %t)"), U),
    "shuffle from one lane": (call("i32 wave.shuffle(i32 %t, i32 %u)"), U),
}
CASES = AGREED | DISPUTED


def case_facts(name):
    text, _, *cpu = CASES[name]
    return facts_of(text, *cpu)


@pytest.mark.parametrize("name", CASES)
def test_verdict(name):
    assert verdict(case_facts(name)) == CASES[name][1]


@pytest.mark.parametrize("name", CASES)
def test_what_llvm_says(llvm, name):
    text, expected, *_ = CASES[name]
    facts = case_facts(name)
    reports = llvm_reports(llvm, text, facts.target.processor.name)
    assert reports, llvm.complaint(text)
    is_divergent = facts.function.values["r"] in llvm_divergent(facts.function, reports[0])
    assert (is_divergent == (expected != U)) == (name in AGREED)


@pytest.mark.parametrize(
    "text",
    [
        CAST,
        sized((256, 1, 1), "%r = lshr i32 %t, 5"),
        sized((32, 2, 1), ID_Y),
        call("i32 not.yet.invented(i32 1)"),
        kernel("%r = call i32 @llvm.not.yet.invented(i32 1)"),
        kernel("%r = add i32 %missing, 1"),
        kernel("%s = add i32 1,, 1; %r = add i32 %s, 1"),
        kernel("%r = call i32 @llvm.read_register.i32(metadata !9)"),
        kernel("%r = lshr i32 %t, 6", attributes="!reqd_work_group_size !9"),
    ],
)
def test_what_is_not_known_is_divergent_only_by_assumption(text):
    assert verdict(facts_of(text, cpu=None)) == A


def test_a_shift_that_suits_both_wave_sizes_needs_no_target():
    assert verdict(facts_of(sized((256, 1, 1), "%r = lshr i32 %t, 6"), cpu=None)) == U


@pytest.mark.parametrize(("extra", "expected"), [("", D), ('"amdgpu-no-wwm"', U)])
def test_from_llvm_23_one_work_item_needs_a_promise(extra, expected):
    text = kernel("%r = add i32 %t, 1", attributes=f"{ONE_LANE} {extra}")
    assert verdict(facts_of(text, llvm_version=23)) == expected


def test_a_shuffle_that_may_read_an_inactive_lane_supports_no_fix():
    [facts] = all_facts(kernel("%s = call i32 @llvm.amdgcn.wave.shuffle(i32 %u, i32 %t); %r = add i32 %s, 1"))
    assert verdict(facts) == U
    assert not facts.get(Uniformity).is_uniform(facts.function.values["r"].operands[0])
