"""Where the analysis says scalar or vector, llc agrees, as the register that it gives to "s" shows."""

import re

import pytest

from tests.rules.hazard.descriptors import DECLARATIONS, descriptor_functions
from tests.support.engine import findings, fixed
from tests.support.ir import function_of, functions_of, target_of
from tests.support.lanes import function_text
from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.placement import Bank, Registers

ASK = 'call void asm sideeffect "; in $0", "s"(i32 %v)'


def placement_in(function, cpu):
    [call] = [each for each in function.calls if each.inline_asm and "; in" in each.inline_asm.template]
    return Facts(function, target_of(function, cpu)).get(Registers).of(call.arguments[0])


@pytest.mark.parametrize("cpu", ["gfx803", "gfx942", "gfx1150", "gfx1250"])
def test_against_llc(cpu, llvm):
    functions = descriptor_functions(120, cpu, uses=[ASK])
    text = "".join(functions.values()) + DECLARATIONS
    # From gfx12 a work-group id is in a scalar register named ttmp.
    assembly = llvm.llc(text, cpu).stdout.replace("; in ttmp", "; in s")
    real = dict(re.findall(r"(?ms)^(f\d+):.*?; in ([sv])", assembly))
    said = {function.name: placement_in(function, cpu).bank for function in functions_of(text)}
    scalar, vector = (
        [real[name] for name in said if said[name] is bank] for bank in (Bank.SCALAR, Bank.VECTOR)
    )
    # Safe fixes rest on the first, so it has no exceptions.
    assert not [functions[name] for name in said if said[name] is Bank.SCALAR and real[name] != "s"]
    assert vector.count("v") >= 0.95 * len(vector)
    assert len(scalar) + len(vector) >= 0.7 * len(said)


def kernel(*lines):
    parameters = (
        "float %x, i32 %a, ptr addrspace(3) %shared, ptr addrspace(1) %in, ptr addrspace(1) %out, "
        "ptr addrspace(1) noalias %apart, ptr addrspace(8) %buffer"
    )
    return function_text(f"amdgpu_kernel void @f({parameters})", [*lines, "ret void"])


@pytest.mark.parametrize(
    ("cpu", "bank"), [("gfx942", Bank.VECTOR), ("gfx1200", Bank.SCALAR), (None, Bank.UNKNOWN)]
)
def test_floats_go_by_gpu_and_the_first_vector_instruction_is_blamed(cpu, bank):
    placement = placement_in(
        function_of(kernel("%n = fptoui float %x to i32", "%v = add i32 %n, %a", ASK)), cpu
    )
    assert placement.bank is bank
    assert (placement.culprit and placement.culprit.name) == (None if bank is Bank.SCALAR else "n")


LOAD = "%v = load i32, ptr addrspace(1) %in"
LOOP = ["br label %loop", "loop:", LOAD, ASK, "store i32 0, ptr addrspace(1) %out"]


@pytest.mark.parametrize(
    ("lines", "bank"),
    [
        ([LOAD, "store i32 0, ptr addrspace(1) %out", ASK], Bank.SCALAR),
        (["store i32 0, ptr addrspace(1) %out", LOAD, ASK], Bank.VECTOR),
        (["store i32 0, ptr addrspace(1) %apart", LOAD, ASK], Bank.SCALAR),
        (["store i32 0, ptr addrspace(1) %out", LOAD + ", !invariant.load !{}", ASK], Bank.SCALAR),
        ([*LOOP, "%c = icmp eq i32 %v, 0", "br i1 %c, label %loop, label %end", "end:"], Bank.VECTOR),
    ],
)
def test_a_global_load_is_scalar_unless_something_may_have_written_there(lines, bank, llvm):
    text = kernel(*lines)
    assert placement_in(function_of(text), "gfx942").bank is bank
    assert f"; in {bank.name[0].lower()}" in llvm.llc(text, "gfx942").stdout


FROM_LDS = "%n = load i32, ptr addrspace(3) %shared"
AS_OFFSET = "call void @@raw.ptr.buffer.store.i32(i32 0, ptr addrspace(8) %buffer, i32 0, i32 %v, i32 0)"
STORED = "store i32 %v, ptr addrspace(1) %out"
READ_LANE = "%v = call i32 @@readlane.i32(i32 %n, i32 0)"
READ_FIRST = "%v = call i32 @@readfirstlane.i32(i32 %n)"
VOTE = [
    "%c = icmp eq i32 %n, 0",
    "%mask = call i64 @@ballot.i64(i1 %c)",
    "%any = icmp ne i64 %mask, 0",
    "%v = select i1 %any, i32 %a, i32 64",
]


@pytest.mark.parametrize(
    ("rule", "lines", "safety"),
    [
        ("uniform-lane-read", [FROM_LDS, READ_LANE, STORED], [True]),
        ("uniform-lane-read", [FROM_LDS, READ_LANE, AS_OFFSET], [False]),
        ("uniform-lane-read", ["%n = add i32 %a, 1", READ_LANE, AS_OFFSET], [True]),
        ("uniform-readfirstlane", ["%n = add i32 %a, 1", READ_FIRST, AS_OFFSET], [True]),
        ("uniform-readfirstlane", [FROM_LDS, READ_FIRST, STORED], [False]),
        ("uniform-readfirstlane", [FROM_LDS, READ_FIRST, AS_OFFSET], []),
        ("uniform-ballot", [FROM_LDS, *VOTE, STORED], [True]),
        ("uniform-ballot", [FROM_LDS, *VOTE, AS_OFFSET], [False]),
    ],
)
def test_removing_a_read_is_safe_unless_a_scalar_operand_loses_by_it(rule, lines, safety):
    assert [each.fix.is_safe for each in findings(kernel(*lines), rule, mcpu="gfx942")] == safety


@pytest.mark.parametrize(("cpu", "is_safe"), [("gfx1030", False), ("gfx1200", True), (None, False)])
def test_a_read_moves_safely_only_above_what_the_scalar_unit_has(cpu, is_safe):
    text = function_text(
        "void @f(float %x, ptr addrspace(1) %out)",
        ["%n = fptoui float %x to i32", READ_FIRST, STORED, "ret void"],
    )
    assert [each.fix.is_safe for each in findings(text, "hoistable-lane-read", mcpu=cpu)] == [is_safe]


@pytest.mark.parametrize("first", ["%n = fptoui float %x to i32", FROM_LDS])
def test_the_rules_that_add_and_remove_reads_come_to_rest(first):
    rules = ["waterfall-loop", "hoistable-lane-read", "uniform-readfirstlane", "redundant-readfirstlane"]
    after = fixed(kernel(first, "%v = shl i32 %n, 2", AS_OFFSET), rules, mcpu="gfx942")
    assert after.count("readfirstlane") == 1
    assert not findings(after, rules, mcpu="gfx942")
