"""Code that comes close to what llc rejects, and that llc compiles, gets no warning that it will fail."""

from pathlib import Path

import pytest

from scripts.rejections.__main__ import claims_failure
from tests.support import needs
from tests.support.engine import findings, fixed
from tests.support.paragraphs import llc
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

PREAMBLE = """target triple = "amdgcn-amd-amdhsa"
@arch = internal addrspace(4) constant i32 942
@table = internal addrspace(4) constant [2 x i32] [i32 0, i32 7]
@variable = addrspace(1) global i32 0
@scale = internal addrspace(4) constant double 2.0
define internal i1 @is_rdna() alwaysinline {
  ret i1 false
}
define internal i1 @is_odd(i32 %n) alwaysinline {
  %odd = trunc i32 %n to i1
  ret i1 %odd
}
define internal i1 @is_first() alwaysinline {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %first = icmp eq i32 %id, 0
  ret i1 %first
}
"""
SINE = "%v = call double @llvm.sin.f64(double %x)"
KEEP = "store double %v, ptr addrspace(1) %p"


def kernel(body):
    lines = "\n".join(body.split("; "))
    header = "define amdgpu_kernel void @k(ptr addrspace(1) %p, double %x, i32 %n, i1 %b)"
    return f"{PREAMBLE}{header} {{\nentry:\n{lines}\nret void\n}}\n"


def guarded(condition):
    return f"{condition}; br i1 %c, label %then, label %done; then:; {SINE}; {KEEP}; br label %done; done:"


ARCH = "%a = load i32, ptr addrspace(4) @arch"
SLOT = "%slot = alloca i32, addrspace(5)"
FOLDED = [
    guarded(f"{ARCH}; %c = icmp eq i32 %a, 1100"),
    guarded(f"{ARCH}; %rdna = icmp ugt i32 %a, 1000; %c = and i1 %b, %rdna"),
    guarded(f"{ARCH}; %rdna = icmp ugt i32 %a, 1000; %c = select i1 %b, i1 %rdna, i1 false"),
    guarded(f"{ARCH}; %least = call i32 @llvm.umin.i32(i32 %a, i32 900); %c = icmp eq i32 %least, 1"),
    guarded(
        "%at = getelementptr i32, ptr addrspace(4) @table, i32 1; %a = load i32, ptr addrspace(4) %at; "
        "%c = icmp eq i32 %a, 0"
    ),
    guarded("%c = call i1 @llvm.is.constant.f64(double %x)"),
    guarded(
        "%size = call i64 @llvm.objectsize.i64.p1(ptr addrspace(1) %p, i1 false, i1 true, i1 false); "
        "%c = icmp ult i64 %size, 8"
    ),
    guarded("%c = fcmp ogt float 1.0, 2.0"),
    guarded("%c = fcmp false double %x, 2.0"),
    guarded("%c = icmp ne i32 %n, %n"),
    guarded("%c = freeze i1 false"),
    guarded("%c = extractelement <2 x i1> <i1 true, i1 false>, i32 1"),
    guarded("%c = call i1 @is_rdna()"),
    guarded("%c = call i1 @is_odd(i32 2)"),
    guarded(
        f"{SLOT}; store i32 0, ptr addrspace(5) %slot; %a = load i32, ptr addrspace(5) %slot; "
        "%c = icmp ne i32 %a, 0"
    ),
    guarded("%a = icmp ne i32 %n, 0; call void @llvm.assume(i1 %a); %c = icmp ne i32 %n, 0").replace(
        "label %then, label %done", "label %done, label %then"
    ),
    guarded(
        "%c = icmp eq i32 %n, 0; br i1 %c, label %done, label %other; other:; "
        "store volatile i32 0, ptr addrspace(1) %p"
    ),
    guarded(
        "%zero = icmp eq i32 %n, 0; br i1 %zero, label %done, label %other; other:; "
        "store volatile i32 0, ptr addrspace(1) %p; %c = icmp eq i32 %n, 0"
    ),
    f"switch i32 1, label %then [ i32 1, label %done ]; then:; {SINE}; {KEEP}; br label %done; done:",
    f"{ARCH}; switch i32 %a, label %done [ i32 1, label %then ]; then:; {SINE}; {KEEP}; "
    "br label %done; done:",
    f"{SINE}; br i1 false, label %then, label %done; then:; {KEEP}; br label %done; done:",
    f"{SINE}; %r = select i1 false, double %v, double %x; store double %r, ptr addrspace(1) %p",
    f"{SINE}; {ARCH}; %c = icmp eq i32 %a, 1; %r = select i1 %c, double %v, double %x; "
    "store double %r, ptr addrspace(1) %p",
    f"{SINE}; %bits = bitcast double %v to i64; %r = and i64 %bits, 0; store i64 %r, ptr addrspace(1) %p",
    f"{SINE}; %c = fcmp ogt double %v, 0.0; call void @llvm.assume(i1 %c)",
    f"{SINE}; {KEEP}; store double %x, ptr addrspace(1) %p",
    f"%two = sitofp i32 2 to double; %v = call double @llvm.sin.f64(double %two); {KEEP}",
    f"%two = load double, ptr addrspace(4) @scale; "
    f"%v = call double @llvm.pow.f64(double %two, double 3.0); {KEEP}",
    "%zero = xor i1 true, true; %v = call i32 @llvm.amdgcn.ballot.i32(i1 %zero); "
    "store i32 %v, ptr addrspace(1) %p",
    "%big = alloca [65536 x i32], addrspace(5); call void @llvm.lifetime.start.p5(ptr addrspace(5) %big); "
    "call void @llvm.lifetime.end.p5(ptr addrspace(5) %big)",
]  # fmt: skip
KEPT = [
    guarded("%c = icmp eq i32 %n, 1100"),
    guarded("%a = load i32, ptr addrspace(1) @variable; %c = icmp eq i32 %a, 1100"),
    guarded("%a = load volatile i32, ptr addrspace(4) @arch; %c = icmp eq i32 %a, 1100"),
    guarded("%c = call i1 @is_first()"),
    guarded("%c = icmp eq i32 1, 1"),
    guarded("%lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0); %c = icmp eq i32 %lane, 0"),
    guarded(
        "%at = getelementptr i32, ptr addrspace(4) @table, i32 %n; %a = load i32, ptr addrspace(4) %at; "
        "%c = icmp eq i32 %a, 0"
    ),
    guarded(
        "br i1 %b, label %join, label %other; other:; store volatile i32 0, ptr addrspace(1) %p; "
        "br label %join; join:; %c = phi i1 [ false, %entry ], [ true, %other ]"
    ),
    f"{ARCH}; %c = icmp eq i32 %a, 1; br i1 %c, label %then, label %done; then:; br label %done; done:; "
    f"{SINE}; {KEEP}",
    f"switch i32 2, label %then [ i32 1, label %done ]; then:; {SINE}; {KEEP}; br label %done; done:",
    f"{SINE}; %r = select i1 %b, double %v, double %x; store double %r, ptr addrspace(1) %p",
    f"{SINE}; %r = select i1 true, double %v, double %x; store double %r, ptr addrspace(1) %p",
    f"{SINE}; %slot = alloca double, addrspace(5); store double %v, ptr addrspace(5) %slot",
]


def judged(text, llvm, cpu="gfx942"):
    """Whether llc fails, and whether wavelens says that it will."""
    assert llvm.complaint(text) is None
    fails = bool(llc(llvm, text, cpu, "-filetype=obj").returncode)
    return fails, any(map(claims_failure, findings(text, mcpu=cpu)))


@pytest.mark.parametrize("body", FOLDED)
def test_what_llc_folds_away_gets_no_warning(body, llvm):
    assert judged(kernel(body), llvm) == (False, False)


@pytest.mark.parametrize("body", KEPT)
def test_what_llc_keeps_gets_one(body, llvm):
    assert judged(kernel(body), llvm) == (True, True)


@pytest.mark.parametrize(
    "name",
    [
        "asm-budget-with-lds",
        "folded-branch",
        "mesa-external-lds",
        "pal-32bit-global",
        "small-false-rejections",
    ],
)
def test_the_cases_that_llc_compiles(name, cases, llvm):
    case = cases[f"false-warning/{name}"]
    assert judged(case.text, llvm, case.mcpu) == (False, False)


def test_the_fix_of_an_alloca_takes_its_metadata_along(cases, llvm):
    after = fixed(cases["false-warning/alloca-fix-assign-id"].text, "alloca-address-space", unsafe=False)
    assert "alloca i32, align 4, addrspace(5), !DIAssignID !7" in after
    assert llvm.run("opt", "-disable-output", "-passes=verify", text=after).stderr == ""


def using(triple, convention, variable, space):
    return f"""target triple = "amdgcn-{triple}"
@t = {variable.replace("SPACE", f"addrspace({space}) global")}
define {convention} void @f(ptr addrspace(1) inreg %p) {{
  %v = load i32, ptr addrspace({space}) @t
  store i32 %v, ptr addrspace(1) %p
  ret void
}}"""


def with_registers(attributes):
    return f"""target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @k(<32 x i32> %x, <32 x i32> %y) {attributes} {{
  call void asm sideeffect "", "v,v"(<32 x i32> %x, <32 x i32> %y)
  ret void
}}"""


def counting(ordering):
    cast = "%d = load ptr addrspace(8), ptr addrspace(1) %p; "
    cast += "%f = addrspacecast ptr addrspace(8) %d to ptr addrspace(7)"
    return kernel(f'{cast}; %v = atomicrmw add ptr addrspace(7) %f, i32 1 syncscope("device") {ordering}')


def helper_of(linkage):
    return f"""target triple = "amdgcn-amd-amdhsa"
define internal double @sine(double %x) {{
  {SINE}
  ret double %v
}}
define {linkage} double @caller(double %x) {{
  %v = call double @sine(double %x)
  ret double %v
}}"""


@pytest.mark.parametrize(
    ("text", "fails"),
    [
        (using("mesa-mesa3d", "amdgpu_cs", "SPACE [20000 x i32] poison", 3), False),
        (using("mesa-mesa3d", "amdgpu_cs", "internal SPACE [20000 x i32] poison", 3), True),
        (using("mesa-mesa3d", "amdgpu_kernel", "SPACE [20000 x i32] poison", 3), True),
        (using("amd-amdpal", "amdgpu_cs", "SPACE [20000 x i32] poison", 3), True),
        (using("unknown-unknown", "amdgpu_ps", "external SPACE [20000 x i32]", 3), False),
        (using("mesa-mesa3d", "amdgpu_kernel", "external SPACE i32", 6), False),
        (using("amd-amdhsa", "amdgpu_kernel", "external SPACE i32", 6), True),
        (using("amd-amdpal", "amdgpu_cs", "internal thread_local SPACE i32 poison", 3), True),
        (with_registers('"amdgpu-waves-per-eu"="8"'), True),
        (with_registers('"amdgpu-waves-per-eu"="8,4"'), False),
        (with_registers('"amdgpu-waves-per-eu"="8,10"'), False),
        (with_registers('"amdgpu-waves-per-eu"="8" "amdgpu-lds-size"="64000"'), False),
        (counting("monotonic"), False),
        (counting("release"), True),
        (helper_of("internal"), False),
        (helper_of("hidden"), True),
    ],
)
def test_what_depends_on_the_system_or_the_rest_of_the_module(text, fails, llvm):
    assert judged(text, llvm) == (fails, fails)


@pytest.mark.parametrize("cpu", ["gfx942", "gfx1030", "gfx1201"])
@pytest.mark.parametrize("mask", ["i32", "i64"])
@pytest.mark.parametrize(
    "call",
    [
        '{i64, MASK} asm sideeffect "v_mad_u64_u32 $0, $1, $2, $2, 0", "=v,=s,v"(i32 %n)',
        '{i32, MASK} asm sideeffect "s_nop 0\\0A\\09v_add_co_u32 $0, $1, $2, $2", "=v,=s,v"(i32 %n)',
        'MASK asm sideeffect "v_cmp_eq_u32_e64 $0, $1, 0", "=s,v"(i32 %n)',
        'i32 asm sideeffect "v_cndmask_b32 $0, 0, $1, $2", "=v,v,s"(i32 %n, MASK 5)',
        'MASK asm sideeffect "// v_cmp_eq_u32_e64 $0, $1, 0", "=s,v"(i32 %n)',
        'MASK asm sideeffect ".if 0\\0Av_cmp_eq_u32_e64 $0, $1, 0\\0A.endif", "=s,v"(i32 %n)',
        'MASK asm sideeffect "v_cmp_eq_u32 VCC, 0, $1", "=s,v"(i32 %n)',
    ],
)
def test_a_lane_mask_in_assembly_is_as_wide_as_the_wave(call, mask, cpu, llvm):
    call = call.replace("MASK", mask).replace("VCC", "vcc" if mask == "i64" else "vcc_lo")
    fails, is_told = judged(kernel(f"%r = call {call}"), llvm, cpu)
    assert fails == is_told


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("cpu", ["gfx950:xnack+", "gfx11-generic", "gfx1201", "gfx1250"])
def test_valid_hip_kernels_get_no_warning(cpu, level, llvm):
    needs.program("clang-22")
    flags = ["-x", "hip", "--cuda-device-only", "-nogpulib", "-nogpuinc", "-S", "-emit-llvm", "-o", "-"]
    compiled = llvm.run(
        "clang", *flags, f"--offload-arch={cpu}", level, Path(__file__).with_name("near_misses.hip")
    )
    assert compiled.returncode == 0, compiled.stderr
    name, *modes = cpu.split(":")
    features = [f"-mattr={mode[-1]}{mode[:-1]}" for mode in modes]
    result = llc(llvm, compiled.stdout, name, level, *features, "-filetype=obj")
    assert result.returncode == 0, result.stderr
    families = ("backend", "target", "tensor", "validity", "source")
    rules = [
        name
        for name, rule in all_rules().items()
        if rule.family in families and rule.severity > Severity.INFO
    ]
    assert not [each.message for each in findings(compiled.stdout, rules)]
