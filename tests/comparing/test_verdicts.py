"""What counts as a difference, and what the second version is free to do."""

import pytest

from tests.comparing.support import compare_modules, compared, function

INT, FLOAT = "i32 (i32 %x, i32 %y)", "float (float %x, float %y)"
UNIFORM, STORES = "i32 (i32 %x, i32 inreg %u)", "void (ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %x)"
KERNEL = "amdgpu_kernel void (ptr addrspace(1) %p, i32 %n)"
IMAGE = "float (<8 x i32> inreg %i, <4 x i32> inreg %s, float %x, float %y)"
SAMPLED = "<8 x i32> %i, <4 x i32> %s, i1 false, i32 0, i32 0)"
BUFFER = "float (<4 x i32> inreg %b, i32 %o)"
OWN = "%t = call i32 @@workitem.id.x();;%a = getelementptr i32, ptr addrspace(1) %p, i32 %t;;"
FLUSHING = f'{FLOAT} "denormal-fp-math"="preserve-sign"'
P, Q = "ptr addrspace(1) %p", "ptr addrspace(1) %q"
DECLARED = """
declare void @use(i32)
declare i32 @next()
declare i32 @pure(i32) memory(none)
@g = addrspace(1) global i32 3
@h = addrspace(1) global i32 4
@lds = addrspace(3) global i32 poison
!0 = !{i32 0, i32 8}
"""


def body(signature, text):
    """Unless the text has a `ret`, the result of its last operation is returned."""
    type = signature.removeprefix("amdgpu_kernel ").rpartition(" (")[0]
    if "ret " in text:
        return text
    *lines, last = text.split(";;")
    return ";;".join([*lines, f"{last};;ret void" if type == "void" else f"%r = {last};;ret {type} %r"])


def verdict(signature, before, after, **options):
    return compared(signature, body(signature, before), body(signature, after), DECLARED, **options)


# In each row the second refines the first, and the first does not refine the second.
ONE_WAY = {
    "a flag dropped": (INT, "add nsw i32 %x, %y", "add i32 %x, %y"),
    "a freeze added": (INT, "ret i32 %x", "freeze i32 %x"),
    "undef made definite": (INT, "or i32 undef, 1", "ret i32 3"),
    "poison made undef": (INT, "ret i32 poison", "ret i32 undef"),
    "select for and": (
        "i1 (i1 %a, i1 %b)", "and i1 %a, %b", "select i1 %a, i1 %b, i1 false",
    ),
    "a division guarded": (
        INT,
        "udiv i32 %x, %y",
        "%d = call i32 @llvm.umax(i32 %y, i32 1);;udiv i32 %x, %d",
    ),
    "nnan and ninf used": (FLOAT, "fsub nnan ninf float %x, %x", "ret float 0.0"),
    "a range dropped": (INT, "call range(i32 0, 5) i32 @llvm.ctpop(i32 %x)", "call i32 @llvm.ctpop(i32 %x)"),
    "a load's range used": (
        f"i32 ({P})", f"%v = load i32, {P}, !range !0;;and i32 %v, 7", f"load i32, {P}",
    ),
}  # fmt: skip

ALIKE = {
    "a lane read moved": (
        UNIFORM,
        "%a = add i32 %x, %u;;call i32 @@readfirstlane(i32 %a)",
        "%a = call i32 @@readfirstlane(i32 %x);;add i32 %a, %u",
    ),
    "a read of a lane that may be absent": (UNIFORM, "call i32 @@readlane(i32 %u, i32 9)", "ret i32 %u"),
    "a branch for a select": (
        "i32 (i1 noundef %c, i32 %x)",
        "select i1 %c, i32 %x, i32 4",
        "br i1 %c, label %a, label %b;;a:;;ret i32 %x;;b:;;ret i32 4",
    ),
    "a branch on a frozen value": (
        "i32 (i1 %c, i32 %x)",
        "select i1 %c, i32 %x, i32 4",
        "%f = freeze i1 %c;;br i1 %f, label %a, label %b;;a:;;ret i32 %x;;b:;;ret i32 4",
    ),
    "nsz used": (FLOAT, "fadd nsz float %x, 0.0", "ret float %x"),
    "contracted": (
        FLOAT,
        "%m = fmul contract float %x, %y;;fadd contract float %m, -1.25",
        "call contract float @llvm.fma(float %x, float %y, float -1.25)",
    ),
    "reassociated": (
        FLOAT,
        "%a = fadd reassoc nsz float %x, %y;;fsub reassoc nsz float %a, %y",
        "ret float %x",
    ),
    "a reciprocal": (FLOAT, "fdiv arcp float %x, 3.0", "fmul arcp float %x, 0x3FD5555560000000"),
    "a comparison of a contracted sum": (
        "i1 (float %x, float %y, float %z)",
        "%m = fmul contract float %x, %y;;%s = fadd contract float %m, %z;;fcmp ogt float %s, 0.0",
        "%s = call float @llvm.fma(float %x, float %y, float %z);;fcmp ogt float %s, 0.0",
    ),
    "another NaN": (
        "i32 (float %x)",
        "%m = fmul float %x, -1.0;;bitcast float %m to i32",
        "%m = fneg float %x;;bitcast float %m to i32",
    ),
    "a denormal kept": (FLUSHING, "fmul float %x, 1.0", "ret float %x"),
    "an argument's range": ("i32 (i32 range(i32 0, 64) %x)", "and i32 %x, 63", "ret i32 %x"),
    "an argument's class": ("i1 (float nofpclass(nan) %x)", "fcmp ord float %x, 0.0", "ret i1 true"),
    "an assumption": (
        INT,
        "%c = icmp ult i32 %x, 16;;call void @llvm.assume(i1 %c);;and i32 %x, 15",
        "ret i32 %x",
    ),
    "stores merged": (
        STORES,
        f"store i16 1, {P};;%n = getelementptr i16, {P}, i32 1;;store i16 2, ptr addrspace(1) %n",
        f"store i32 131073, {P}",
    ),
    "a store of what is there": (STORES, f"%v = load i32, {P};;store i32 %v, {P}", "ret void"),
    "globals met in another order": (
        "i64 ()",
        "store i32 1, ptr addrspace(1) @g;;store i32 2, ptr addrspace(1) @h;;"
        "ptrtoint ptr addrspace(1) @g to i64",
        "store i32 2, ptr addrspace(1) @h;;store i32 1, ptr addrspace(1) @g;;"
        "ptrtoint ptr addrspace(1) @g to i64",
    ),
    "a racing store forwarded": (
        KERNEL,
        f"{OWN}store i32 %t, {P};;%v = load i32, {P};;store i32 %v, ptr addrspace(1) %a",
        f"{OWN}store i32 %t, {P};;store i32 %t, ptr addrspace(1) %a",
    ),
    "an index that leads astray": (
        "void (i64 inreg %i)",
        "%a = getelementptr i8, ptr addrspacecast (ptr addrspace(3) @lds to ptr), i64 %i;;store i8 1, ptr %a",
        "%n = trunc i64 %i to i32;;%c = icmp ult i64 %i, 4;;call void @llvm.assume(i1 %c);;"
        "%a = getelementptr i8, ptr addrspace(3) @lds, i32 %n;;store i8 1, ptr addrspace(3) %a",
    ),
    "calls merged": (
        "void (i1 noundef %c)",
        "br i1 %c, label %a, label %b;;"
        "a:;;call void @use(i32 1);;ret void;;b:;;call void @use(i32 2);;ret void",
        "%v = select i1 %c, i32 1, i32 2;;call void @use(i32 %v)",
    ),
    "a pure call shared": (
        INT,
        "%a = call i32 @pure(i32 %x);;%b = call i32 @pure(i32 %x);;add i32 %a, %b",
        "%a = call i32 @pure(i32 %x);;shl i32 %a, 1",
    ),
    "a level of detail of zero": (
        IMAGE,
        f"call float @@image.sample.l.1d(i32 1, float %x, float 0.0, {SAMPLED}",
        f"call float @@image.sample.lz.1d(i32 1, float %x, {SAMPLED}",
    ),
    "a buffer load narrowed": (
        BUFFER,
        "%v = call <2 x float> @@raw.buffer.load(<4 x i32> %b, i32 %o, i32 0, i32 0);;"
        "extractelement <2 x float> %v, i32 1",
        "%n = add i32 %o, 4;;call float @@raw.buffer.load(<4 x i32> %b, i32 %n, i32 0, i32 0)",
    ),
    "a reduction in whole-wave mode": (
        "i32 (i32 noundef %x)",
        "call i32 @@wave.reduce.umax(i32 %x, i32 0)",
        "%v0 = call i32 @@set.inactive(i32 %x, i32 0);;"
        + "".join(
            f"%s{n} = call i32 @@ds.swizzle(i32 %v{n}, i32 {31 | 1024 << n});;"
            f"%v{n + 1} = call i32 @llvm.umax(i32 %v{n}, i32 %s{n});;"
            for n in range(5)
        )
        + "%a = call i32 @@readlane(i32 %v5, i32 0);;%b = call i32 @@readlane(i32 %v5, i32 32);;"
        "%m = call i32 @llvm.umax(i32 %a, i32 %b);;call i32 @@strict.wwm(i32 %m)",
    ),
}

DIFFERENT = {
    "the first lane may be off": (
        INT, "call i32 @@readfirstlane(i32 %x)", "call i32 @@readlane(i32 %x, i32 0)",
    ),
    "the mask is not full": ("i64 ()", "call i64 @@ballot(i1 true)", "ret i64 -1"),
    "a divergent operand hoisted": (
        INT,
        "%a = add i32 %x, %y;;call i32 @@readfirstlane(i32 %a)",
        "%a = call i32 @@readfirstlane(i32 %x);;add i32 %a, %y",
    ),
    "a ballot sunk into a branch": (
        "i64 (i1 noundef %c)",
        "%b = call i64 @@ballot(i1 true);;br i1 %c, label %a, label %e;;a:;;ret i64 %b;;e:;;ret i64 0",
        "br i1 %c, label %a, label %e;;a:;;%b = call i64 @@ballot(i1 true);;ret i64 %b;;e:;;ret i64 0",
    ),
    "one rare number": (
        "i1 (i32 inreg %u)", "icmp ult i32 %u, 123456", "icmp ule i32 %u, 123456",
    ),
    "the sign of zero": (FLOAT, "fadd float %x, 0.0", "ret float %x"),
    "contracted without the flag": (
        FLOAT,
        "%m = fmul float %x, %y;;fadd float %m, -1.25",
        "call float @llvm.fma(float %x, float %y, float -1.25)",
    ),
    "neither of a median's two choices": (
        "float ()", "call float @@fmed3(float 0x7FF4000000000000, float 1.0, float 2.0)", "ret float 1.5",
    ),
    "wrong in spite of fast": (FLOAT, "fmul fast float %x, 3.0", "fmul fast float %x, 3.125"),
    "a flushed half kept": (
        '<2 x half> (half %x) "denormal-fp-math"="preserve-sign"',
        "%w = fpext half %x to float;;%z = call float @@fmul.legacy(float %w, float 1.0);;"
        "call <2 x half> @@cvt.pkrtz(float %z, float 0.0)",
        "insertelement <2 x half> zeroinitializer, half %x, i32 0",
    ),
    "stores swapped that may alias": (
        STORES, f"store i32 1, {P};;store i32 2, {Q}", f"store i32 2, {Q};;store i32 1, {P}",
    ),
    "a store added": (STORES, f"store i32 %x, {P}", f"store i32 %x, {P};;store i32 %x, {Q}"),
    "a store to a global lost": (STORES, "store i32 %x, ptr addrspace(1) @g", "ret void"),
    "a volatile store lost": (
        STORES, f"store volatile i32 1, {P};;store volatile i32 2, {P}", f"store volatile i32 2, {P}",
    ),
    "what LDS holds": (
        "i32 (ptr addrspace(3) %p)",
        "load i32, ptr addrspace(3) %p",
        "%n = getelementptr i32, ptr addrspace(3) %p, i32 1;;load i32, ptr addrspace(3) %n",
    ),
    "a kernel's bound": (
        KERNEL,
        f"{OWN}%c = icmp ult i32 %t, %n;;%v = zext i1 %c to i32;;store i32 %v, ptr addrspace(1) %a",
        f"{OWN}%c = icmp ule i32 %t, %n;;%v = zext i1 %c to i32;;store i32 %v, ptr addrspace(1) %a",
    ),
    "a call's argument": ("void (i32 %x)", "call void @use(i32 %x)", "call void @use(i32 0)"),
    "a call with effects shared": (
        INT,
        "%a = call i32 @next();;%b = call i32 @next();;add i32 %a, %b",
        "%a = call i32 @next();;shl i32 %a, 1",
    ),
    "another component": (
        IMAGE,
        f"call float @@image.sample.1d(i32 1, float %x, {SAMPLED}",
        f"call float @@image.sample.1d(i32 2, float %x, {SAMPLED}",
    ),
    "an endless loop": (INT, "ret i32 0", "br label %h;;h:;;br label %h;;e:;;ret i32 0"),
    "a lane killed": (
        "amdgpu_ps void (i1 noundef %c)", "ret void", "call void @@kill(i1 %c);;ret void",
    ),
}  # fmt: skip


@pytest.mark.parametrize("name", [*ONE_WAY, *ALIKE])
def test_no_difference(name):
    comparison = verdict(*(ONE_WAY | ALIKE)[name], runs=24)
    assert (comparison.counterexample, comparison.could_run) == (None, True), comparison


@pytest.mark.parametrize("name", ONE_WAY)
def test_less_defined(name):
    signature, first, second = ONE_WAY[name]
    assert verdict(signature, second, first).counterexample


@pytest.mark.parametrize("name", DIFFERENT)
def test_difference(name):
    comparison = verdict(*DIFFERENT[name])
    assert comparison.counterexample, comparison


def test_each_wave_size_that_the_target_allows():
    sizes = ("i32 ()", "call i32 @@wavefrontsize()", "ret i32 32")
    assert verdict(*sizes, mcpu="gfx1100", runs=2).counterexample.wave_size == 64
    assert verdict(*sizes, mcpu=None, runs=2).counterexample.wave_size == 64
    assert verdict(*sizes, mcpu="gfx1100", wave_size=32, runs=2).wave_sizes == [32]
    assert verdict(*sizes, mcpu="gfx1250", runs=2).counterexample is None


def test_the_gpu_that_only_one_version_names_holds_for_both():
    before = function("i32 ()", "%r = call i32 @@wavefrontsize();;ret i32 %r")
    [comparison] = compare_modules(before, function('i32 () "target-cpu"="gfx900"', "ret i32 64"), runs=2)
    assert (comparison.mcpu, comparison.counterexample) == ("gfx900", None)


def test_a_counterexample_is_small():
    example = verdict(*DIFFERENT["a divergent operand hoisted"]).counterexample
    assert dict(example.inputs) == {"%x": "0", "%y": "the lane's number"}
    assert (example.exec_mask, example.difference[:4]) == ((1 << 64) - 1, ("the result", 1, "0", "1"))
    example = verdict(*DIFFERENT["the first lane may be off"]).counterexample
    assert example.exec_mask == 1 << example.difference.lane
    assert example.difference.after == "undef"


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ('call i32 asm "v_not_b32 $0, $1", "=v,v"(i32 %x)', "ret i32 0", "not modelled: inline assembly"),
        ("udiv i32 %x, 0", "ret i32 0", "allows none of the inputs that were tried: a division by zero"),
        ("call i32 @pure(i32 3)", "ret i32 900", "`@pure`, which is only declared"),
        ("%f = call float @next();;bitcast float %f to i32", "call i32 @next()", "another result type"),
        ("ret i32 0", "add i32 %x,", "syntax error"),
    ],
)
def test_what_cannot_be_judged_is_no_pass(before, after, reason):
    comparison = verdict(INT, before, after, runs=8)
    assert not comparison.could_run
    assert reason in comparison.obstacle.reason


def test_a_result_that_is_always_poison_is_said_to_prove_nothing():
    assert verdict(INT, "shl i32 %x, 32", "ret i32 1", runs=4).is_vacuous
    assert not verdict(INT, "shl i32 %x, %y", "shl i32 %x, %y", runs=4).is_vacuous
