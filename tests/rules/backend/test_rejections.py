"""A rule says that LLVM refuses something exactly where llc does."""

import random

import pytest

from scripts.rejections.__main__ import claims_failure
from tests.support.engine import findings, fixed
from tests.support.paragraphs import FIXTURES, examples, llc
from wavelens.amdgpu.limits import lds_limit, stack_limit
from wavelens.amdgpu.processors import PROCESSORS

HSA = 'target triple = "amdgcn-amd-amdhsa"\n'
OF_TARGET = [
    "unavailable-overload",
    "unavailable-immediate",
    "unavailable-image-mode",
    "matrix-format-mismatch",
]
NAMES = [f"backend/{path.stem}" for path in sorted(FIXTURES.glob("backend/*.ll"))]
NAMES += [f"target/{name}" for name in OF_TARGET]


def rule_of(name):
    return name.split("/")[1].split(".")[0]


@pytest.mark.parametrize("name", NAMES)
def test_llc_fails_exactly_where_a_fixture_is_marked(name, llvm):
    for example in examples(name):
        assert bool(example.compiled(llvm).returncode) == example.is_marked, example.text
        assert any(map(claims_failure, findings(example.text, rule_of(name)))) == example.is_marked


@pytest.mark.parametrize("name", NAMES)
def test_llc_compiles_what_a_fix_leaves(name, llvm):
    for example in examples(name):
        if (after := fixed(example.text, rule_of(name))) != example.text:
            assert llc(llvm, after, example.cpu, "-filetype=obj").returncode == 0, after


@pytest.mark.parametrize("cpu", ["gfx600", "gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201", "gfx1250"])
def test_the_limits_are_llcs(cpu, llvm):
    text = f"""{HSA}@lds = addrspace(3) global [400000 x i8] poison
define amdgpu_kernel void @f() {{
  %stack = alloca [3000000 x i8], addrspace(5)
  store volatile ptr addrspace(3) @lds, ptr addrspace(5) %stack
  ret void
}}"""
    processor, complaint = PROCESSORS[cpu], llc(llvm, text, cpu).stderr
    messages = [each.message for each in findings(text, ["lds-over-limit", "stack-over-limit"], mcpu=cpu)]
    for limit in (lds_limit(processor), stack_limit(processor, processor.default_wave_size)):
        assert f"exceeds limit ({limit})" in complaint
        assert any(f"{cpu} has {limit}" in message for message in messages)


def test_an_edit_to_a_callee_changes_its_kernels_lds():
    text = examples("backend/lds-over-limit")[0].text
    assert findings(text, "lds-over-limit")
    assert not findings(text.replace("call void @leaf()", ""), "lds-over-limit")


def test_random_assembly_operands_are_refused_exactly_when_llc_refuses_them(llvm):
    rng, verdicts = random.Random(15), []
    types = {1: ["i32", "half"], 2: ["i64", "<2 x float>"], 3: ["<3 x i32>"], 4: ["i128", "<8 x half>"]}
    for _ in range(40):
        kind, first, length = rng.choice("vsa"), rng.randrange(8, 16), rng.randrange(2, 5)
        code = rng.choice(
            [kind, f"{{{kind}[{first}:{first + length - 1}]}}", f"{{{kind}[{first}:{first + 1}]}}"]
        )
        type = rng.choice(types[length] * 3 + ["i8", "<3 x half>", "<4 x i8>"] * (code == kind))
        cpu = rng.choice(["gfx908", "gfx942", "gfx1100"])
        text = (
            f'{HSA}define void @f() {{\n  %r = call {type} asm sideeffect "; $0", "={code}"()\n  ret void\n}}'
        )
        verdicts.append(bool(llc(llvm, text, cpu).returncode))
        assert bool(findings(text, "invalid-asm-operand", mcpu=cpu)) == verdicts[-1], (cpu, text)
    assert 8 < sum(verdicts) < 32


@pytest.mark.parametrize("name", NAMES)
def test_a_file_for_another_target_gets_nothing(name):
    for example in examples(name):
        other = 'target triple = "nvptx64-nvidia-cuda"\n' + example.text.replace("target triple", ";")
        assert not findings(other, rule_of(name))


@pytest.mark.parametrize(
    "line",
    [
        "%x = alloca i32",
        'fence syncscope("block") acquire',
        "%x = atomicrmw xchg ptr null, i128 0 monotonic",
        "call swiftcc void @f()",
    ],
)
def test_a_file_that_names_no_target_may_be_for_a_cpu(line):
    text = f"define void @f() {{\n  {line}\n  ret void\n}}\n"
    assert not any(map(claims_failure, findings(text)))
    assert any(map(claims_failure, findings(text, mcpu="gfx942")))
