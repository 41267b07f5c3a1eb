import random
import re
from functools import cache

import pytest

from scripts.catalogue.probes import probes_of
from tests.support.ir import function_of
from wavelens.amdgpu import catalogue
from wavelens.amdgpu.catalogue import describe_versions, lookup, nearest_name, parameters_of
from wavelens.amdgpu.intrinsics import base_name, base_names

RSRC_UNTIL_21 = ["ptr", "i16", "i32", "i32"]
RSRC_FROM_22 = ["ptr", "i16", "i64", "i32"]
TENSOR = ["<4 x i32>", "<8 x i32>", "<4 x i32>", "<4 x i32>"]


@cache
def parsed(text):
    return function_of(f"define {text} @f() {{\nunreachable\n}}").prototype.type.result


def check_call(base, result, types, version=None):
    return catalogue.check_call(base, parsed(str(result)), [parsed(str(each)) for each in types], version)


def mangled_name(base, result, types, version=None):
    return catalogue.mangled_name(base, parsed(str(result)), [parsed(str(each)) for each in types], version)


def declaration(name, result, types):
    return f"declare {result} @{name}({', '.join(map(str, types))})\n"


def caller(name, result, types):
    """A module with one call. Immediates get zero, as does every other argument."""
    arguments = ", ".join(f"{each} zeroinitializer" for each in types)
    return (
        declaration(name, result, types)
        + f"define void @f() {{\ncall {result} @{name}({arguments})\nret void\n}}"
    )


def test_every_intrinsic_is_declared_as_llvm_declares_it(llvm):
    """opt corrects a wrongly mangled name, and adds `immarg` where it belongs."""
    probes = {mangled_name(p.base, p.result, p.types): p for base in base_names() for p in probes_of(base)}
    text = "".join(declaration(name, probe.result, probe.types) for name, probe in probes.items())
    printed = dict(re.findall(r"declare .*@(\S+?)\((.*)\)", llvm.opt(text, "verify").stdout))
    assert len(printed) > 1450
    assert printed.keys() == probes.keys()
    for name, probe in probes.items():
        assert base_name(name) == probe.base
        parameters = re.sub(r"\(.*?\)", "", printed[name]).split(", ") if probe.types else []
        ours = parameters_of(probe.base, len(probe.types))
        assert [each.is_immediate for each in ours] == ["immarg" in each for each in parameters]


@pytest.mark.parametrize(
    "type_",
    ["bfloat", "i1", "ptr", "ptr addrspace(7)", "<2 x ptr addrspace(3)>", "[2 x <4 x half>]", "%pair.t",
     "{ <4 x float>, i32 }", "{ i8, { ptr, double } }", "<{ i8, i32 }>", "<vscale x 2 x i32>", "{}"],
)  # fmt: skip
def test_mangling_matches_llvm(llvm, type_):
    text = "%pair.t = type { i32, i32 }\n" + declaration("llvm.amdgcn.dead.i9", type_, [])
    assert f"@{mangled_name('dead', type_, [])}(" in llvm.opt(text, "verify").stdout


def test_mangled_names():
    load = ["i32", "i32", "<8 x i32>", "i32", "i32"]
    assert mangled_name("image.load.1d", "<4 x half>", load) == "llvm.amdgcn.image.load.1d.v4f16.i32.v8i32"
    assert mangled_name("image.load.1d", "half", load, 19) == "llvm.amdgcn.image.load.1d.f16.i32"
    assert mangled_name("readfirstlane", "i8 addrspace(1)*", ["i8 addrspace(1)*"]).endswith(".p1")
    assert mangled_name("s.barrier", "void", []) == "llvm.amdgcn.s.barrier"
    assert mangled_name("readlane", "i32", ["float", "i32"]) is None
    assert mangled_name("dead", "%0", []) is None
    assert mangled_name("no.such.name", "void", []) is None


def test_mutated_calls_are_refused_exactly_when_llvm_refuses_them(llvm):
    rng = random.Random(6)
    pool = ["i1", "i16", "i32", "i64", "half", "float", "ptr", "ptr addrspace(3)", "<4 x i32>", "<2 x half>"]
    bases = [base for base in base_names() if not base.startswith("image.") or base.endswith(".2d")]
    firsts = (next(probes_of(base), None) for base in bases)
    probes = [probe for probe in firsts if probe and "metadata" not in str(probe.types)]
    verdicts = []
    for probe in rng.sample(probes, 120):
        result, *types = slots = [probe.result, *probe.types]
        if rng.random() < 0.15:
            types.append("i32")
        else:
            old, new = rng.choice(slots), rng.choice(pool)
            result, *types = [new if each == old and rng.random() < 0.8 else each for each in slots]
        complaint = llvm.complaint(caller(f"llvm.amdgcn.{probe.base}", result, types)) or ""
        refused = bool(re.search("Intrinsic (has incorrect|was not defined)|intrinsic signature", complaint))
        verdicts.append(refused)
        assert bool(check_call(probe.base, result, types, 22)) == refused, (probe.base, result, types)
    assert 20 < sum(verdicts) < 100


@pytest.mark.parametrize(
    ("base", "result", "types", "message", "index"),
    [
        ("readlane", "i32", ["i32"], "takes 2 arguments, not 1", None),
        ("readlane", "i32", ["i32", "i64"], "takes i32 as argument 2 (lane), not i64", 1),
        ("readlane", "float", ["i32", "i32"], "takes float as argument 1 (value), not i32", 0),
        ("ballot", "float", ["i1"], "returns an integer or a vector of integers, not float", None),
        ("div.scale", "float", ["float", "float", "i1"], "returns { T, i1 }, not float", None),
        ("cs.chain", "void", [], "takes at least 5 arguments, not 0", None),
    ],
)
def test_messages(base, result, types, message, index):
    mismatch = check_call(base, result, types)
    assert (mismatch.message, mismatch.argument_index) == (message, index)


def test_any_version_will_do_until_one_is_chosen():
    rsrc = "ptr addrspace(8)"
    assert check_call("make.buffer.rsrc", rsrc, RSRC_UNTIL_21) is None
    assert check_call("make.buffer.rsrc", rsrc, RSRC_UNTIL_21, 21) is None
    assert check_call("make.buffer.rsrc", rsrc, RSRC_FROM_22, 21)
    assert check_call("make.buffer.rsrc", rsrc, RSRC_UNTIL_21, 22).message == (
        "takes i64 as argument 3 (num_records), not i32; it has this form in LLVM 17 to 21 and LLVM after 22"
    )
    for types, version in (([*TENSOR, "i32"], 22), ([*TENSOR, "<8 x i32>", "i32"], 24)):
        accepting = [
            each for each in (None, 22, 24) if not check_call("tensor.load.to.lds", "void", types, each)
        ]
        assert accepting == [None, version]


def test_a_named_type_may_stand_for_anything():
    assert check_call("if", "%pair", ["i1"]) is None
    assert check_call("raw.buffer.load", "i32", ["%descriptor", "i32", "i32", "i32"]) is None


def test_every_form_listed_for_llvm_22_is_accepted_by_it(llvm):
    upgraded = [
        (base, form)
        for base in base_names()
        for form in lookup(base).signatures_in(22)[1:]
        if 22 in form.versions
    ]
    assert upgraded
    for base, form in upgraded:
        types = [re.sub(r"\$\d", "<8 x i32>", each.type.text) for each in form.parameters]
        assert llvm.complaint(caller(f"llvm.amdgcn.{base}", "<8 x i32>", types)) is None


def test_removed_intrinsics_have_successors_and_are_upgraded_as_llvm_does_it(llvm):
    for intrinsic in map(lookup, base_names()):
        removal = intrinsic.removal
        assert bool(removal) == (not intrinsic.exists_in(24)), intrinsic.base
        if not removal:
            continue
        assert all(
            lookup(name).exists_in(24) for name in re.findall(r"llvm\.amdgcn\.(\S+)", removal.successor)
        )
        if intrinsic.exists_in(22):
            continue
        form = intrinsic.signatures[0]
        examples = {"anyptr": "ptr addrspace(1)", "anyint": "i32"}
        result, *types = [
            examples.get(form.overloads[int(each[1])], "float") if each[0] == "$" else each
            for each in (form.result.text, *(parameter.type.text for parameter in form.parameters))
        ]
        name = mangled_name(intrinsic.base, result, types)
        output = llvm.opt(caller(name, result, types), "verify").stdout
        assert not removal.is_upgraded or removal.successor in output.replace(" volatile", ""), name
        assert removal.is_upgraded == (name not in output), name


def test_versions():
    assert describe_versions(lookup("readlane").versions) == "every LLVM version"
    assert describe_versions(lookup("buffer.load").versions) == "LLVM 18 and earlier"
    assert describe_versions(lookup("wave.shuffle").versions) == "LLVM 22 and later"
    assert describe_versions(lookup("asyncmark").versions) == "LLVM after 22"
    assert describe_versions(lookup("tensor.load.to.lds.d2").versions) == "LLVM 21 to 22"
    assert [lookup("ldexp").exists_in(version) for version in (9, 17, 18, 30)] == [None, True, False, None]


def test_printed_signatures():
    signature = lookup("ds.append").signature()
    assert signature.describe("f") == "i32 @f(T %counter, i1 immarg %volatile)"
    assert signature.constraints() == ["T: a pointer"]
    assert lookup("image.sample.c.d.cl.o.1d").signature().parameter_labels()[:7] == [
        "i32 immarg %dmask", "i32 %offset", "float %zcompare", "T1 %dsdh", "T1 %dsdv", "T2 %s", "T2 %clamp",
    ]  # fmt: skip


def test_every_form_in_the_common_families_is_described():
    common = re.compile(r"(image|raw|struct|mfma|smfmac|wmma|swmmac|tensor|permlane\w*|interp|s\.barrier)\b")
    for intrinsic in map(lookup, filter(common.match, base_names())):
        assert intrinsic.summary.endswith("."), intrinsic.base
        assert all(each.name for form in intrinsic.signatures for each in form.parameters), intrinsic.base


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("readfirstlan.i32", "readfirstlane.i32"),
        ("workitem.idx", "workitem.id.x"),
        ("workitem.id.x.i32", "workitem.id.x"),
        ("raw.buffer.load.fromat.v4f32", "raw.buffer.load.format.v4f32"),
        ("mfma.f32.16x16x16.f16", "mfma.f32.16x16x16f16"),
        ("smffmac.f32.16x16x64.bf16", "smfmac.f32.16x16x64.bf16"),
        ("image.smaple.2d.v4f32.f32", "image.sample.2d.v4f32.f32"),
        ("balot.i64", "ballot.i64"),
        ("completely.different", None),
        ("", None),
    ],
)
def test_nearest_names(typed, meant):
    assert nearest_name(f"llvm.amdgcn.{typed}") == (meant and f"llvm.amdgcn.{meant}")
