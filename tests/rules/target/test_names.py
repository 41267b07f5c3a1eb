"""Unknown, removed and misspelt intrinsics."""

import pytest

from tests.support.engine import findings, fixed

RULES = ["unknown-intrinsic", "undeclared-intrinsic", "outdated-intrinsic", "wrong-signature"]
OLD_LOAD = "float @llvm.amdgcn.buffer.load.f32(<4 x i32> %r, i32 0, i32 %i, i1 false, i1 false)"


def module(call, is_declared=False):
    header = "define void @f(<4 x i32> %r, i32 %i, float %x, ptr addrspace(1) %p)"
    body = f"{header} {{\n  call {call}\n  ret void\n}}\n"
    result, _, rest = call.partition(" ")
    name, _, arguments = rest.partition("(")
    types = ", ".join(each.rpartition(" ")[0] for each in arguments[:-1].split(", "))
    return body + f"declare {result} {name}({types})\n" * is_declared


@pytest.mark.parametrize(
    ("call", "is_declared", "version", "expected"),
    [
        (OLD_LOAD, True, None, "unknown-intrinsic"),
        (OLD_LOAD, False, None, "undeclared-intrinsic"),
        (OLD_LOAD, True, 18, None),
        ("void @llvm.amdgcn.s.barier()", True, None, "unknown-intrinsic"),
        ("void @llvm.amdgcn.s.barier()", False, None, "undeclared-intrinsic"),
        ("void @llvm.amdgcn.s.barier()", False, 30, "unknown-intrinsic"),
        ("void @llvm.amdgcn.quantum.teleport()", False, None, "unknown-intrinsic"),
        ("void @llvm.amdgcn.quantum.teleport()", False, 22, "undeclared-intrinsic"),
        ("void @llvm.amdgcn.asyncmark()", False, None, None),
        ("void @llvm.amdgcn.asyncmark()", True, 22, "unknown-intrinsic"),
        ("float @llvm.amdgcn.ldexp.f32(float %x, i32 %i)", False, None, "outdated-intrinsic"),
        ("float @llvm.amdgcn.ldexp.f32(float %x, i32 %i)", True, 16, None),
    ],
)
def test_only_what_llvm_rejects_is_an_error(call, is_declared, version, expected, llvm):
    text = module(call, is_declared)
    assert [each.rule.name for each in findings(text, RULES, llvm_version=version)] == [expected] * bool(
        expected
    )
    if expected == "undeclared-intrinsic" or is_declared:
        assert bool(llvm.complaint(text)) != is_declared


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "float @llvm.amdgcn.buffer.load.f32(<4 x i32> %r, i32 0, i32 %i, i1 true, i1 false)",
            "call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %r, i32 %i, i32 0, i32 1)",
        ),
        (
            "void @llvm.amdgcn.buffer.store.f32(float %x, <4 x i32> %r, i32 %i, i32 8, i1 true, i1 true)",
            "call void @llvm.amdgcn.struct.buffer.store.f32"
            "(float %x, <4 x i32> %r, i32 %i, i32 8, i32 0, i32 3)",
        ),
        (
            "i32 @llvm.amdgcn.buffer.atomic.cmpswap(i32 1, i32 %i, <4 x i32> %r, i32 0, i32 4, i1 true)",
            "call i32 @llvm.amdgcn.raw.buffer.atomic.cmpswap.i32"
            "(i32 1, i32 %i, <4 x i32> %r, i32 4, i32 0, i32 2)",
        ),
        (
            "i32 @llvm.amdgcn.global.atomic.csub.p1(ptr addrspace(1) %p, i32 %i)",
            'atomicrmw usub_sat ptr addrspace(1) %p, i32 %i syncscope("agent") seq_cst',
        ),
    ],
)
def test_a_removed_intrinsic_becomes_its_successor(old, new, llvm):
    after = fixed(module(old), RULES)
    assert after.split("\n")[1].strip() == new
    assert llvm.complaint(after) is None


@pytest.mark.parametrize("ordering", range(8))
@pytest.mark.parametrize("is_volatile", ["true", "false"])
def test_an_atomic_is_written_as_llvm_upgrades_it(ordering, is_volatile, llvm):
    arguments = f"ptr addrspace(1) %p, i32 %i, i32 {ordering}, i32 0, i1 {is_volatile}"
    call = f"i32 @llvm.amdgcn.atomic.inc.i32.p1({arguments})"
    written = fixed(module(call), RULES).split("\n")[1].strip()
    assert written.startswith("atomicrmw")
    assert f"{written}, " in llvm.opt(module(call, is_declared=True), "verify").stdout


@pytest.mark.parametrize(("index", "successor"), [("0", "raw.buffer.load"), ("%i", "struct.buffer.load")])
def test_the_message_names_the_successor_that_the_fix_calls(index, successor):
    [found] = findings(module(OLD_LOAD.replace("i32 0", f"i32 {index}")), RULES)
    assert found.message.endswith(f"its successor is `llvm.amdgcn.{successor}`")
    assert found.fix.action == f"Call {successor}"


@pytest.mark.parametrize(
    "call",
    [
        "float @llvm.amdgcn.buffer.atomic.fadd.f32(float %x, <4 x i32> %r, i32 0, i32 %i, i1 false)",
        "i32 @llvm.amdgcn.prng.b23(i32 %i)",
    ],
)
def test_no_fix_writes_a_call_that_the_gpu_lacks(call, llvm):
    assert fixed(module(call), RULES, mcpu="gfx900") == module(call)
    assert llvm.llc(fixed(module(call), RULES, mcpu="gfx950"), "gfx950").returncode == 0
