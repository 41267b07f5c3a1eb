"""After any edit, the findings on accesses are those of a fresh run."""

import random
import re

import pytest

from tests.analysis.memory.kernels import RULES
from tests.support.engine import analyzer_of
from wavelens.text.span import Edit, Span

KERNEL = """%row = type [32 x i32]
define amdgpu_kernel void @k(ptr addrspace(1) %g, ptr addrspace(3) %lds, i32 %n) #0 {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %data = add i32 %n, 1
  %index = and i32 %id, 31
  %few = icmp ult i32 %index, 16
  br i1 %few, label %loop, label %done
loop:
  %i = phi i32 [ 2, %entry ], [ %next, %loop ]
  %scaled = shl i32 %index, %i
  %p = getelementptr i32, ptr addrspace(3) %lds, i32 %scaled
  %q = getelementptr i32, ptr addrspace(3) %p, i32 1
  %a = load i32, ptr addrspace(3) %p, align 8
  %spare = add i32 %data, 2
  %b = load i32, ptr addrspace(3) %q
  %out = getelementptr %row, ptr addrspace(1) %g, i32 %id
  store i32 %spare, ptr addrspace(1) %out
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 4
  br i1 %more, label %loop, label %done
done:
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
"""
INSERTED = [
    "  fence seq_cst",
    "  call void @llvm.amdgcn.s.barrier()",
    "  %fresh = mul i32 %a, %a",
    "  %half = typed",
    "  store i32 0, ptr addrspace(3) %lds",
    "  br label %done",
    "more:",
]


def reported(analyzer):
    return [(each.span, each.message, each.notes) for each in analyzer.results()]


def test_the_kernel_has_findings_to_lose():
    assert [span.line for span, _, _ in reported(analyzer_of(KERNEL, RULES))] == [13, 17]


@pytest.mark.parametrize("seed", range(12))
def test_incremental_equals_fresh(seed):
    rng = random.Random(seed)
    analyzer = analyzer_of(KERNEL, RULES)
    for _ in range(12):
        analyzer.results()
        lines = analyzer.document.buffer.text.split("\n")
        at = rng.randrange(len(lines) - 1)
        renumbered = re.sub(r"(?<=[ \[])\d+", lambda _: rng.choice(["1", "4", "8", "64"]), lines[at])
        in_body = ["", f"{rng.choice(INSERTED)}\n{lines[at]}"] if 2 < at < 22 else []
        text = rng.choice([renumbered] * 4 + in_body)
        analyzer.apply(Edit(Span(at, 0, at, len(lines[at])), text))
        assert reported(analyzer) == reported(analyzer_of(analyzer.document.buffer.text, RULES))
