"""The versions are those in which `llvm-as` 14 to 22 took each text."""

import pytest

from tests.support.engine import findings, fixed

RULE = "unreadable-syntax"
ADDRESS = "ptrtoint (ptr @f to i32)"


def function(body, attributes=""):
    return f"define void @f(i32 %x, float %y, ptr %p) {attributes} {{\n  {body}\n  ret void\n}}\n"


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        (function("%a = add nuw i32 %x, 1"), 14, 23),
        (function("%a = trunc nuw i32 %x to i8"), 19, 23),
        (function("store i8 0, ptr getelementptr inbounds nuw (i8, ptr @f, i32 16)"), 19, 23),
        (function("%a = icmp samesign ult i32 %x, 1"), 20, 23),
        (function("%a = fpext nnan float %y to double"), 20, 23),
        (function("%a = ptrtoaddr ptr %p to i64"), 22, 23),
        (function("%a = atomicrmw usub_sat ptr %p, i32 1 monotonic"), 20, 23),
        (function("%a = load b8, ptr %p"), 23, 23),
        (function("store <2 x i32> splat (i32 1), ptr %p"), 18, 23),
        (function("store float 1.0e-1, ptr %p"), 23, 23),
        (function("store half 0x3FF0000000000000, ptr %p"), 14, 23),
        (function(f"store i32 mul (i32 {ADDRESS}, i32 3), ptr %p"), 14, 20),
        (function(f"store i32 add (i32 shl (i32 {ADDRESS}, i32 3), i32 1), ptr %p"), 14, 18),
        (function("br label %splat\nsplat: ; ptrtoaddr"), 14, 23),
        (function("call void @f(i32 range(i32 0, 4) %x, float %y, ptr %p)"), 19, 23),
        (function("", "memory(errnomem: write)"), 21, 23),
        ("declare void @f(ptr captures(none))", 20, 23),
        ("attributes #0 = { nocreateundeforpoison }", 22, 23),
        ("@g = global [1 x float] [float +inf]", 23, 23),
    ],
)
def test_the_versions_that_read_it(llvm, text, first, last):
    silent = [version for version in range(14, 24) if not findings(text, RULE, llvm_version=version)]
    assert silent == list(range(first, last + 1))
    assert not findings(text, RULE)
    assert (llvm.complaint(text) is None) == (22 in silent)


def test_the_case(cases):
    case = cases["rejected/newer-float-spelling"]
    [result] = case.analyzer().results()
    assert (result.rule.name, [result.span.line]) == (RULE, case.marked_lines)


def test_llvm_22_parses_newer_files_once_they_are_fixed(llvm, corpus):
    paths = sorted((corpus.root / "triton-3.9").glob("*.ll"), key=lambda path: path.stat().st_size)
    changed = 0
    for text in map(corpus.read, paths[:12]):
        result = fixed(text, RULE, llvm_version=22)
        changed += result != text
        for each, is_readable in ((text, result == text), (result, True)):
            ran = llvm.run("llvm-as", "-disable-verify", "-o", "/dev/null", text=each)
            assert (ran.returncode == 0) == is_readable, ran.stderr
    assert changed
