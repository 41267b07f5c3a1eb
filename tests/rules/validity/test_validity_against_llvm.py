"""Every error is one that LLVM reports too, and few of LLVM's are missed."""

import re
from pathlib import Path
from random import Random

import pytest

from tests.support.engine import findings
from tests.support.mutations import mutate
from wavelens.rules.registry import all_rules
from wavelens.rules.rule import Severity

ERRORS = [name for name, rule in all_rules().items() if rule.severity is Severity.ERROR]
FIXTURES = sorted((Path(__file__).parent.parent / "fixtures/validity").glob("*.ll"))

KERNEL = """\
%range = type { i32, i32 }
@tile = addrspace(3) global [64 x float] poison
@scales = addrspace(4) constant [2 x float] [float 1.0, float 0.5]

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.ds.swizzle(i32, i32)

define amdgpu_kernel void @sum(ptr addrspace(1) %out, %range %rows, i32 %mode) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %last = extractvalue %range %rows, 1
  %inside = icmp ult i32 %id, %last
  br i1 %inside, label %loop, label %done
loop:
  %i = phi i32 [ %id, %entry ], [ %next, %latch ]
  %total = phi float [ 0.0, %entry ], [ %scaled, %latch ]
  %slot = getelementptr float, ptr addrspace(3) @tile, i32 %i
  %x = load float, ptr addrspace(3) %slot
  %added = fadd float %total, %x
  switch i32 %mode, label %latch [
    i32 1, label %halve
  ]
halve:
  %factor = load float, ptr addrspace(4) @scales, !invariant.load !0
  %half = fmul float %added, %factor
  br label %latch
latch:
  %scaled = phi float [ %added, %loop ], [ %half, %halve ]
  %next = add i32 %i, 64
  %more = icmp ult i32 %next, %last
  br i1 %more, label %loop, label %done
done:
  %result = phi float [ 0.0, %entry ], [ %scaled, %latch ]
  %packed = call i64 @pack(float %result, i32 %id)
  store i64 %packed, ptr addrspace(1) %out
  ret void
}

define i64 @pack(float %0, i32 %1) {
  %3 = bitcast float %0 to i32
  %4 = icmp eq i32 %1, 0
  br i1 %4, label %5, label %7
5:
  %6 = call i32 @llvm.amdgcn.ds.swizzle(i32 %3, i32 31)
  br label %7
7:
  %8 = phi i32 [ %3, %2 ], [ %6, %5 ]
  %9 = insertelement <2 x i32> zeroinitializer, i32 %8, i32 0
  %10 = bitcast <2 x i32> %9 to i64
  %11 = zext i32 %1 to i64
  %12 = select i1 %4, i64 %10, i64 %11
  ret i64 %12
}

!0 = !{}
"""


def judge_mutations(texts, count, llvm):
    """How many errors each mutant that LLVM rejects gets. One that LLVM accepts must get none."""
    random, error_counts = Random(6), []
    for _ in range(count):
        _, mutant = mutate(random.choice(texts), random)
        found = findings(mutant, ERRORS)
        if llvm.run("llvm-as", "-disable-output", text=mutant).returncode:
            error_counts.append(len(found))
        else:
            assert not [each.message for each in found], mutant
    return error_counts


def test_mutations_of_a_kernel(llvm):
    assert llvm.complaint(KERNEL) is None
    assert not findings(KERNEL, ERRORS)
    counts = judge_mutations([KERNEL], 200, llvm)
    assert len(counts) > 150
    assert counts.count(0) <= 0.02 * len(counts)
    assert counts.count(1) >= 0.7 * len(counts)


def test_mutations_of_real_files(llvm, corpus):
    texts = [corpus.read(path) for path in corpus.accepted() if path.stat().st_size < 6000]
    counts = judge_mutations([text for text in texts if "\ndefine" in text], 150, llvm)
    assert len(counts) > 80
    assert counts.count(0) <= 0.12 * len(counts)


def test_no_error_on_valid_files(corpus):
    for path in {*corpus.accepted(), *corpus.triton()}:
        assert not [(each.span.line + 1, each.message) for each in findings(corpus.read(path), ERRORS)], path


@pytest.mark.parametrize(
    "body",
    [
        "%x = call %getter @g()\n%y = add i32 %x, 1",
        "call %action @g()\n%1 = add i32 1, 1\n%2 = add i32 %1, 1",
        'call i32 @g()\n%"" = add i32 %1, 1\n%"" = add i32 %2, 1\n%4 = add i32 %3, 1',
        "%x = call %word @llvm.amdgcn.mbcnt.lo(i32 1, %word 0)\n"
        "%y = call i32 @llvm.amdgcn.mbcnt.lo(i32 %x, i32 0)",
        '%x = alloca i32, addrspace("A")\nstore i32 0, ptr %x',
        "store [0 x i8] [], ptr @g\nstore <{}> <{}>, ptr @g\nstore i8 u0xFFF, ptr @g",
        "store float 0x7FF8000000000000, ptr @g\nstore half 0x7FF4000000000000, ptr @g",
        "%x = bitcast <1 x ptr> poison to ptr\n%y = select i1 true, <2 x i8> poison, <2 x i8> undef",
        "%x = getelementptr i8, ptr @g, <2 x i1> poison\n%y = ptrtoint <2 x ptr> %x to <2 x i7>",
        'callbr void asm "", "!i,!i"() to label %a [label %b, label %b]\na:\nret void\nb:\n'
        "%x = phi i8 [1, %0], [1, %0]",
    ],
)
def test_no_error_on_unusual_valid_ir(body, llvm):
    text = f"""%getter = type i32 ()
%action = type void ()
%word = type i32
declare void @g()
declare i32 @llvm.amdgcn.mbcnt.lo(%word, i32)
define void @f() {{
{body}
ret void
}}
"""
    assert llvm.complaint(text) is None
    assert not [each.message for each in findings(text, ERRORS)]


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_llvm_rejects_each_marked_function(fixture, llvm):
    text = fixture.read_text(encoding="utf-8")
    functions = re.findall(r"(?ms)^define .*?^}\n", text)
    if "^" in re.sub(r"(?ms)^define .*?^}\n", "", text):
        assert llvm.complaint(text)
        return
    for function in (each for each in functions if "^" in each):
        alone = text
        for other in functions:
            if other != function:
                alone = alone.replace(other, re.sub(r"(?s)define (.*?\)).*", r"declare \1\n", other))
        assert llvm.complaint(alone), function
