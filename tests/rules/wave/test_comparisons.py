"""Every predicate of the wave-wide comparisons, against the wave model and llc."""

import itertools

import pytest

from tests.support.engine import findings
from tests.support.lanes import fixed_alike, function_text

INTEGER = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]
FLOAT = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord"]
FLOAT += ["uno", "ueq", "ugt", "uge", "ult", "ule", "une"]
KINDS = [("icmp", "i32", range(32, 42)), ("fcmp", "float", range(16))]
CONSTANTS = {
    "i32": ["-1", "0", "7"],
    "float": ["-0.0", "0.0", "-2.0", "0x7FF0000000000000", "0x7FF8000000000000"],
}
NAN = float("nan")


def observed(calls, type, cpu=None, name="f"):
    """Each of `calls` is a list of lines that ends in a mask's definition, with `%N` for its own name."""
    lines = [
        line.replace("%N", f"%m{n}")
        for n, call in enumerate(calls)
        for line in (*call, "store volatile i64 %N, ptr addrspace(1) null")
    ]
    return function_text(f"void @{name}({type} %x, {type} %y)", [*lines, "ret void"], cpu, 64)


def telling_arguments(type):
    """Every pair of a few values, so that all outcomes occur."""
    values = [-3, -1, 0, 2] if type.startswith("i") else [-1.0, 0.0, 2.0, NAN]
    return [[values[lane % 4] for lane in range(64)], [values[lane // 4 % 4] for lane in range(64)]]


@pytest.mark.parametrize(("opcode", "type", "codes"), KINDS)
def test_constants(opcode, type, codes):
    calls = [
        [f"%N = call i64 @@{opcode}({type} {left}, {type} {right}, i32 {code})"]
        for left, right, code in itertools.product(CONSTANTS[type], CONSTANTS[type], codes)
    ]
    assert opcode not in fixed_alike(observed(calls, type), "constant-wave-compare", 64, masks=[0b1011])


@pytest.mark.parametrize(("opcode", "type", "codes"), KINDS)
def test_swapped_operands(opcode, type, codes):
    calls = [[f"%N = call i64 @@{opcode}({type} zeroinitializer, {type} %x, i32 {code})"] for code in codes]
    text = observed(calls, type)
    after = fixed_alike(text, "wave-compare-operand-order", 64, arguments=telling_arguments(type), masks=[-2])
    assert after.count(f"({type} %x, {type} zeroinitializer") == len(codes)


def test_nested_comparisons_keep_every_lane_and_compile(llvm):
    tests = [("zext", 0, 32), ("zext", 1, 32), ("sext", 0, 33), ("sext", -1, 33)]
    results = []
    for type in ("i4", "i16", "i24", "i48", "half", "double"):
        opcode, predicates = ("icmp", INTEGER) if type.startswith("i") else ("fcmp", FLOAT)
        calls = [
            [
                f"%N.c = {opcode} {predicate} {type} %x, %y",
                f"%N.flag = {extension} i1 %N.c to i32",
                f"%N = call i64 @@icmp.i64.i32(i32 %N.flag, i32 {constant}, i32 {code})",
            ]
            for predicate, (extension, constant, code) in itertools.product(predicates, tests)
        ]
        text = observed(calls, type, name=type)
        results.append(
            fixed_alike(text, "nested-wave-compare", 64, arguments=telling_arguments(type), masks=[0x1FFFE])
        )
        assert ".flag" not in results[-1]
    for cpu in ("gfx700", "gfx900", "gfx1200"):
        compiled = llvm.llc("".join(results), cpu, 64)
        assert compiled.returncode == 0, compiled.stderr


def test_no_fix_rests_on_an_operand_whose_definition_is_being_typed():
    lines = [
        "%x = add i8",
        "%c = icmp ult i8 %x, 3",
        "%flag = zext i1 %c to i32",
        "%r = call i64 @@icmp.i64.i32(i32 %flag, i32 0, i32 33)",
        "ret i64 %r",
    ]
    found = findings(function_text("i64 @f()", lines), "nested-wave-compare")
    assert [(each.rule.name, each.fix) for each in found] == [
        ("syntax-error", None),
        ("nested-wave-compare", None),
    ]
