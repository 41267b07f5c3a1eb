"""The three answers, through each kind of code that the analysis follows."""

import pytest

from tests.support.engine import analyzer_of
from wavelens.analysis.lanes import Agreement, Lanes, describe_lanes

SAME, DIFFERS, UNKNOWN = Agreement
HIDDEN = "in a launch whose rows are whole waves, although LLVM must assume otherwise"


def module(body, others=""):
    """`;` ends a line too. The kernel comes first, and %id is its x id."""
    text = f"""define amdgpu_kernel void @k(i32 %n, ptr addrspace(1) %p) {{
entry:; %id = call i32 @llvm.amdgcn.workitem.id.x(); {body}; ret void
}}
{others}
"""
    return text.replace("; ", "\n")


def facts_of(text, function="k", **settings):
    analyzer = analyzer_of(text, **{"mcpu": "gfx942", **settings})
    functions = (each for segment in analyzer.document.segments for each in analyzer.facts_in(segment))
    return next(each for each in functions if each.function.name == function)


def answer(text, function="k", **settings):
    facts = facts_of(text, function, **settings)
    return facts.get(Lanes).agreement(facts.function.values["r"])


def butterfly(operation, type="i32", steps=(1, 2, 4, 8, 16, 32)):
    """Over what each lane loads, with ds.bpermute, which moves 32 bits."""
    body = (
        f"%at = getelementptr {type}, ptr addrspace(1) %p, i32 %id; %v0 = load {type}, ptr addrspace(1) %at"
    )
    for at, step in enumerate(steps):
        body += (
            f"; %l{at} = xor i32 %id, {step}; %a{at} = shl i32 %l{at}, 2"
            f"; %b{at} = bitcast {type} %v{at} to i32"
            f"; %m{at} = call i32 @llvm.amdgcn.ds.bpermute(i32 %a{at}, i32 %b{at})"
            f"; %o{at} = bitcast i32 %m{at} to {type}; %v{at + 1} = {operation} {type} %v{at}, %o{at}"
        )
    return f"{body}; %r = bitcast {type} %v{len(steps)} to i32"


def guarded(test, body):
    return f"%t = {test}; br i1 %t, label %in, label %out; in:; {body}; br label %out; out:"


def loop(start, step, test, inside):
    return (
        f"br label %loop; loop:; %i = phi i32 [ {start}, %entry ], [ %next, %loop ]; {inside}"
        f"; %next = {step}; %more = {test}; br i1 %more, label %loop, label %done; done:"
    )


SLOT = (
    "%s = alloca [2 x i32], addrspace(5); %f = addrspacecast ptr addrspace(5) %s to ptr; "
    "%g = getelementptr i32, ptr %f, i32 1"
)
FILLED = f"{SLOT}; store i32 %n, ptr %f; store i32 %id, ptr %g"
WAVE_OF = "define i32 @wave_of(i32 %x) {; %w = lshr i32 %x, 6; ret i32 %w; }"
COUNT_DOWN = """define i32 @down(i32 %x) {
entry:; %end = icmp eq i32 %x, 0; br i1 %end, label %stop, label %go
go:; %less = sub i32 %x, 1; %rest = call i32 @down(i32 %less); ret i32 %rest
stop:; %last = LAST; ret i32 %last; }"""

CASES = {
    "wave number": ("%r = lshr i32 %id, 6", SAME),
    "half wave": ("%r = lshr i32 %id, 5", DIFFERS),
    "global wave number": ("%b = shl i32 %n, 8; %g = add i32 %b, %id; %r = udiv i32 %g, 64", SAME),
    "unknown base": ("%g = add i32 %n, %id; %r = lshr i32 %g, 6", UNKNOWN),
    "bound": ("%r = icmp ult i32 %id, %n", DIFFERS),
    "bound between waves": ("%b = shl i32 %n, 6; %r = icmp ult i32 %id, %b", SAME),
    "never true": ("%a = icmp ult i32 %id, %n; %b = icmp ugt i32 %id, %n; %r = and i1 %a, %b", UNKNOWN),
    "integer all-reduce": (butterfly("add"), SAME),
    "float all-reduce": (butterfly("fadd", "float"), SAME),
    "half an all-reduce": (butterfly("add", steps=(1, 2, 4, 8, 16)), DIFFERS),
    "no reduction": (butterfly("sub"), DIFFERS),
    "all-reduce of some lanes": (guarded("icmp ult i32 %id, %n", butterfly("add")), UNKNOWN),
    "all-reduce of some waves": (guarded("icmp ult i32 %id, 128", butterfly("add")), SAME),
    "broadcast": ("%r = call i32 @llvm.amdgcn.ds.bpermute(i32 %n, i32 %id)", SAME),
    "one lane": (
        guarded("icmp eq i32 %id, %n", "%r = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic"),
        SAME,
    ),
    "two lanes": (
        guarded("icmp ult i32 %id, 2", "%r = atomicrmw add ptr addrspace(1) %p, i32 1 monotonic"),
        DIFFERS,
    ),
    "uniform field of a slot": (f"{FILLED}; %r = load i32, ptr %f", SAME),
    "divergent field of a slot": (f"{FILLED}; %r = load i32, ptr %g", DIFFERS),
    "escaped slot": (f"{FILLED}; call void @outside(ptr %f); %r = load i32, ptr %g", UNKNOWN),
    "slot that some lanes write": (
        f"{FILLED}; {guarded('icmp ult i32 %id, 5', 'store i32 0, ptr %f')}; %r = load i32, ptr %f",
        DIFFERS,
    ),
    "LDS holds what the code put there": (
        "%at = getelementptr i32, ptr addrspace(3) null, i32 %id; %r = load i32, ptr addrspace(3) %at",
        UNKNOWN,
    ),
    "stride of whole waves": (
        loop("%id", "add i32 %i, 256", "icmp ult i32 %next, 4096", "%r = lshr i32 %i, 6"),
        SAME,
    ),
    "third pass": (
        loop(128, "lshr i32 %i, 1", "icmp ugt i32 %next, 0", "%r = icmp ult i32 %id, %i"),
        DIFFERS,
    ),
    "no third pass": (
        loop(128, "lshr i32 %i, 1", "icmp ugt i32 %next, 32", "%r = icmp ult i32 %id, %i"),
        UNKNOWN,
    ),
    "after a divergent loop": (
        loop(0, "add i32 %i, 1", "icmp ult i32 %i, %id", "") + "; %r = add i32 %i, 0",
        DIFFERS,
    ),
    "callee that drops the lane": ("%r = call i32 @wave_of(i32 %id)", SAME, WAVE_OF),
    "callee that keeps it": ("%x = shl i32 %id, 6; %r = call i32 @wave_of(i32 %x)", DIFFERS, WAVE_OF),
    "replaceable callee": (
        "%r = call i32 @wave_of(i32 %id)",
        UNKNOWN,
        WAVE_OF.replace("define", "define weak"),
    ),
    "external callee": ("%r = call i32 @outside(i32 %id)", UNKNOWN),
    "recursion": ("%r = call i32 @down(i32 %n)", SAME, COUNT_DOWN.replace("LAST", "add i32 %x, 1")),
    "recursion down to an id": (
        "%r = call i32 @down(i32 %n)",
        UNKNOWN,
        COUNT_DOWN.replace("LAST", "call i32 @llvm.amdgcn.workitem.id.x()"),
    ),
    "OpenCL's global id": ("%r = call i64 @_Z13get_global_idj(i32 0)", DIFFERS),
    "its wave": ("%g = call i64 @_Z13get_global_idj(i32 0); %r = lshr i64 %g, 6", SAME),
    "ROCm's group id": ("%r = call i64 @__ockl_get_group_id(i32 1)", SAME),
}


@pytest.mark.parametrize("name", CASES)
def test_answer(name):
    body, expected, *others = CASES[name]
    assert answer(module(body, *others)) is expected


@pytest.mark.parametrize(
    ("linkage", "arguments", "extra", "expected"),
    [
        ("internal", ["%n", "7"], "", SAME),
        ("internal", ["%n", "%id"], "", DIFFERS),
        ("", ["%n"], "", UNKNOWN),
        ("", ["%id"], "", DIFFERS),
        ("internal", ["%n"], "@table = global ptr @helper", UNKNOWN),
    ],
)
def test_arguments_come_from_the_callers(linkage, arguments, extra, expected):
    calls = "; ".join(f"call void @helper(i32 {each})" for each in arguments)
    helper = f"define {linkage} void @helper(i32 %x) {{; %r = add i32 %x, 1; ret void; }}\n{extra}"
    assert answer(module(calls, helper), "helper") is expected


def test_nothing_is_the_same_without_a_wave_size():
    assert answer(module("%r = lshr i32 %id, 5"), mcpu=None) is UNKNOWN


def test_a_long_chain_needs_no_deep_stack():
    chain = "; ".join(f"%v{at + 1} = xor i32 %v{at}, %n" for at in range(3000))
    assert answer(module(f"%v0 = lshr i32 %id, 6; {chain}; %r = add i32 %v3000, 1")) is SAME


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (
            "%r = getelementptr i32, ptr addrspace(3) @lds, i32 %id",
            "4 x lane + a uniform base: 0, 4, 8, 12, 16, 20, ...",
        ),
        ("%r = sub i32 255, %id", "-lane + 255: 255, 254, 253, 252, 251, 250, ..."),
        ("%r = and i32 %id, 3", "(lane % 4): 0, 1, 2, 3, 0, 1, ..."),
        (
            "%r = lshr i32 %id, 4",
            "(lane / 16): 0 in lanes 0-15, 1 in lanes 16-31, 2 in lanes 32-47, 3 in lanes 48-63",
        ),
        (
            "%r = call i32 @llvm.umin.i32(i32 %id, i32 40)",
            "A fixed pattern: 0, 1, 2, 3, 4, 5, ...; from lane 41: 40, 40, 40, ...",
        ),
        (
            "%r = call i32 @llvm.umax.i32(i32 %id, i32 40)",
            "A fixed pattern: 40 in lanes 0-40, then 41, 42, 43, ...",
        ),
        (
            "%t = icmp eq i32 %id, 50; %r = zext i1 %t to i32",
            "A fixed pattern: 0 in lanes 0-49, 1 in lane 50, 0 in lanes 51-63",
        ),
        ("%t = and i32 %id, 17; %r = icmp eq i32 %t, 1", "True in 16 lanes: 1, 3, 5, 7, ..., 47"),
        ("%r = icmp ult i32 %id, 5000", f"Always true {HIDDEN}"),
        ("%r = icmp ugt i32 %id, 5000", f"Always false {HIDDEN}"),
        ("%r = icmp ult i32 %id, 128", f"True in every lane of waves 0-1 and false in the others {HIDDEN}"),
        ("%r = mul i32 %id, %n", "lane x %n"),
        ("%r = xor i32 %id, 3", "-(lane % 4) + 4 x (lane / 4) + 3: 3, 2, 1, 0, 7, 6, ..."),
        ("%r = urem i32 %id, 3", "A fixed pattern: 0, 1, 2, 0, 1, 2, ..."),
        ("%r = icmp ult i32 %id, 100", "True in lanes 0-35 in wave 1"),
        ("%r = lshr i32 %id, 6", f"The same in every lane {HIDDEN}"),
        (
            "%q = lshr i32 %id, 2; %at = getelementptr float, ptr addrspace(1) %p, i32 %q; "
            "%r = load float, ptr addrspace(1) %at",
            "Differs between lanes as the data does, but is the same in each group of 4",
        ),
        ("%r = add i32 %n, 1", None),
    ],
)
def test_wording(body, words):
    facts = facts_of(module(body, "@lds = addrspace(3) global [1024 x i32] poison"))
    assert describe_lanes(facts, facts.function.values["r"]) == words


def test_a_lane_with_a_huge_trip_count_does_not_hide_that_the_others_differ():
    bound = "%at = getelementptr i32, ptr addrspace(1) %p, i32 %id; %own = load i32, ptr addrspace(1) %at; "
    counting = loop(0, "add i32 %i, 64", "icmp ult i32 %next, %own", "%unused = add i32 0, 0")
    assert answer(module(f"{bound}{counting}; %r = add i32 %next, 1")) is DIFFERS
