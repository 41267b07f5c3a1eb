import pytest

from tests.support.engine import analyzer_of, findings, fixed
from wavelens.text.span import Edit, Span

RULE = "unsupported-tensor-form"
LOAD, STORE = "@llvm.amdgcn.tensor.load.to.lds", "@llvm.amdgcn.tensor.store.from.lds"
TYPES = ["<4 x i32>", "<8 x i32>", "<4 x i32>", "<4 x i32>", "<8 x i32>"]
ZERO = "zeroinitializer"


def callee(transfer, count):
    return transfer + ".d2" * (count == 2)


def kernel(name, transfer, *later_groups):
    groups = ["%a", "%b", *later_groups]
    arguments = ", ".join(map(" ".join, zip(TYPES, groups, strict=False)))
    return (
        f"define amdgpu_kernel void @{name}(<4 x i32> %a, <8 x i32> %b) {{\n"
        f"  tail call void {callee(transfer, len(groups))}({arguments}, i32 3)\n  ret void\n}}\n"
    )


def declaration(transfer, count, rest="i32 immarg) nounwind"):
    return f"declare void {callee(transfer, count)}({', '.join(TYPES[:count])}, {rest}\n"


OLD = kernel("f", LOAD) + kernel("g", LOAD, "%a", ZERO) + kernel("h", STORE)
NEW = kernel("f", LOAD, *[ZERO] * 3) + kernel("g", LOAD, "%a", ZERO, ZERO) + kernel("h", STORE, *[ZERO] * 3)


def test_every_call_and_declaration_moves_to_five_groups():
    before = OLD + declaration(LOAD, 2) + declaration(LOAD, 4) + declaration(STORE, 2)
    after = fixed(before, RULE, unsafe=False, llvm_version=23)
    assert after == NEW + declaration(LOAD, 5) + declaration(STORE, 5, "i32)")


def test_every_call_and_declaration_moves_back(llvm):
    before = NEW + declaration(LOAD, 5) + declaration(STORE, 5)
    after = fixed(before, RULE, unsafe=False, llvm_version=22)
    assert after == OLD + declaration(LOAD, 4) + declaration(LOAD, 2, "i32)") + declaration(STORE, 2, "i32)")
    assert llvm.complaint(before)
    assert llvm.llc(after, "gfx1250").stdout.count("tensor_") == 3


def test_rejected_declarations_without_calls_go_too():
    unused = declaration(LOAD, 2) + declaration(STORE, 2) + declaration(STORE, 4)
    after = fixed(kernel("f", LOAD, "%a", "%a") + declaration(LOAD, 4) + unused, RULE, llvm_version=24)
    assert after == kernel("f", LOAD, "%a", "%a", ZERO) + declaration(LOAD, 5)


@pytest.mark.parametrize("version", [None, 20])
def test_silent_without_a_version_to_migrate_to(version):
    assert not findings(OLD + NEW, RULE, llvm_version=version)


@pytest.mark.parametrize(
    "obstacle",
    [
        kernel("lossy", STORE, ZERO, ZERO, "%b"),
        kernel("malformed", LOAD, ZERO),
        kernel("broken", LOAD, ZERO, ZERO, ZERO).replace("i32 3)", "i32 3"),
        f"@pointer = global ptr {LOAD}\n",
    ],
)
def test_unsafe_while_another_use_cannot_follow(obstacle):
    text = NEW + obstacle
    assert [each.fix.is_safe for each in findings(text, RULE, llvm_version=22) if each.fix] == [False] * 3


def test_a_comment_is_no_obstacle():
    text = NEW + f"; CHECK: call void {LOAD}(\n" + declaration(LOAD, 5).replace("\n", f" ; {STORE}\n")
    assert [each.fix.is_safe for each in findings(text, RULE, llvm_version=22)] == [True] * 3


def test_an_edit_in_another_function_changes_the_verdict():
    analyzer = analyzer_of(NEW, RULE, llvm_version=22)
    line = NEW.split("\n")[9]
    start = line.rindex(ZERO)

    def verdicts():
        return [each.fix and each.fix.is_safe for each in analyzer.results()]

    assert verdicts() == [True, True, True]
    analyzer.apply(Edit(Span(9, start, 9, start + len(ZERO)), "%b"))
    assert verdicts() == [False, False, None]
    analyzer.apply(Edit(Span(9, start, 9, start + 2), ZERO))
    assert verdicts() == [True, True, True]


def test_zeroing_the_reserved_group_lets_the_whole_file_follow(llvm):
    before = NEW + kernel("i", LOAD, ZERO, ZERO, "%b") + declaration(LOAD, 5) + declaration(STORE, 5)
    after = fixed(before, [RULE, "reserved-tensor-group"], unsafe=False, mcpu="gfx1250", llvm_version=22)
    assert after.startswith(OLD + kernel("i", LOAD))
    assert llvm.complaint(after) is None
