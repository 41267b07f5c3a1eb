"""Folds that LLVM 22 gets wrong. opt makes the second version, and the comparison must find the fault."""

import pytest

from tests.comparing.support import compare_modules, function

NAN, MINUS_INFINITY = "0x7FF8000000000000", "0xFFF0000000000000"
KERNEL = "amdgpu_kernel void (ptr addrspace(1) %p, i32 %n)"
LANE = "%t = call i32 @@workitem.id.x();;%own = getelementptr i32, ptr addrspace(1) %p, i32 %t;;"
KEEP = "store i32 %r, ptr addrspace(1) %own;;ret void"
READ = f"%r = call i32 @@readlane(i32 %v, i32 0);;{KEEP}"
UNIFORMITY = "amdgpu-uniform-intrinsic-combine"

FAULTS = {
    "a dmask with gaps trimmed": (
        "gfx1100",
        "instcombine",
        "amdgpu_ps void (<8 x i32> inreg %image, float %x, i32 %s)",
        "%v = insertelement <2 x float> zeroinitializer, float %x, i32 0;;"
        "call void @@image.store.1d(<2 x float> %v, i32 10, i32 %s, <8 x i32> %image, i32 0, i32 0);;"
        "ret void",
    ),
    "fmed3 with a third NaN and IEEE mode off": (
        "gfx900",
        "instcombine",
        'float (float %x, float %y) "amdgpu-ieee"="false"',
        f"%r = call float @@fmed3(float %x, float %y, float {NAN});;ret float %r",
    ),
    "fmed3 of both zeros": (
        "gfx900",
        "instcombine",
        "float ()",
        "%r = call float @@fmed3(float -1.0, float -0.0, float 0.0);;ret float %r",
    ),
    "fmed3 with an infinity": (
        "gfx900",
        "instcombine",
        "float (float %x)",
        f"%r = call float @@fmed3(float %x, float 1.0, float {MINUS_INFINITY});;ret float %r",
    ),
    "trig.preop of undef": (
        "gfx900",
        "instcombine",
        "double (i32 %s)",
        "%r = call double @@trig.preop(double undef, i32 %s);;ret double %r",
    ),
    "a phi of constants after a loop": (
        "gfx900",
        UNIFORMITY,
        KERNEL,
        f"e:;;{LANE}%d = icmp eq i32 %t, 0;;br label %h;;"
        "h:;;%i = phi i32 [0, %e], [%j, %b];;%j = add i32 %i, 1;;%c = icmp eq i32 %i, 2;;"
        "br i1 %c, label %x, label %b;;b:;;br i1 %d, label %x, label %h;;"
        f"x:;;%v = phi i32 [10, %h], [20, %b];;{READ}",
    ),
    "an exit into a following loop": (
        "gfx900",
        UNIFORMITY,
        KERNEL,
        f"e:;;{LANE}%c2 = icmp eq i32 %n, -77;;br label %o;;"
        "o:;;%k = phi i32 [0, %e], [%k1, %h];;%k1 = add i32 %k, 1;;br label %h;;"
        "h:;;%c = phi i1 [true, %o], [false, %b];;br i1 %c, label %b, label %o;;"
        "b:;;%d = icmp eq i32 %k, %t;;br i1 %d, label %s, label %h;;"
        f"s:;;%v = add i32 %k, 0;;br i1 %c2, label %s, label %x;;x:;;{READ}",
    ),
    "an id under a divergent mask": (
        "gfx900",
        UNIFORMITY,
        f"{KERNEL} !reqd_work_group_size !{{i32 256, i32 1, i32 1}}",
        f"{LANE}%m = shl i32 %t, 6;;%v = and i32 %t, %m;;{READ}",
    ),
    "a ballot's test used after its loop": (
        "gfx900",
        UNIFORMITY,
        KERNEL,
        f"e:;;{LANE}br label %h;;h:;;%i = phi i32 [0, %e], [%j, %h];;%j = add i32 %i, 1;;"
        "%odd = trunc i32 %i to i1;;%b = call i64 @@ballot(i1 %odd);;%z = icmp eq i64 %b, 0;;"
        "%d = icmp eq i32 %i, %t;;br i1 %d, label %x, label %h;;"
        f"x:;;%a = call i64 @@ballot(i1 %z);;%any = icmp ne i64 %a, 0;;%r = zext i1 %any to i32;;{KEEP}",
    ),
    "set.inactive taken for uniform": (
        "gfx900",
        UNIFORMITY,
        "i32 ()",
        "%a = call i32 @@set.inactive(i32 1, i32 2);;%r = call i32 @@readlane(i32 %a, i32 5);;ret i32 %r",
    ),
    "wave.reduce.add of a constant": (
        "gfx900",
        "instcombine",
        "i32 ()",
        "%r = call i32 @@wave.reduce.add(i32 5, i32 0);;ret i32 %r",
    ),
    "fmul.legacy and the sign of zero": (
        "gfx900",
        "instcombine",
        "float (float %x)",
        "%r = call float @@fmul.legacy(float %x, float -2.0);;ret float %r",
    ),
}


@pytest.mark.parametrize("name", FAULTS)
def test_the_fault_is_found(name, llvm):
    cpu, passes, signature, body = FAULTS[name]
    text = function(signature, body)
    optimised = llvm.opt(text, passes, cpu)
    assert not optimised.returncode, optimised.stderr
    [comparison] = compare_modules(text, optimised.stdout, mcpu=cpu)
    assert comparison.counterexample, (comparison, optimised.stdout)
    [unchanged] = compare_modules(text, text, mcpu=cpu, runs=3)
    assert (unchanged.could_run, unchanged.counterexample) == (True, None)


@pytest.mark.parametrize(("message", "differs"), [(1, True), (3, True), (5, False)])
def test_m0_counts_only_for_a_message_that_reads_it(message, differs):
    texts = (
        function("void (i32 inreg %x)", f"call void @@s.sendmsg(i32 {message}, i32 {m0});;ret void")
        for m0 in ("%x", "poison")
    )
    [comparison] = compare_modules(*texts, mcpu="gfx900", runs=4)
    assert bool(comparison.counterexample) == differs
