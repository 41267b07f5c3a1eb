import random

import pytest

from tests.support.engine import analyzer_of
from tests.support.samples import ROW_SHARE, TENSOR_COPY
from wavelens.engine.edit_history import EditHistory
from wavelens.engine.fixing import fix_all, fix_all_as_edits
from wavelens.engine.steps import finish
from wavelens.text.buffer import Buffer
from wavelens.text.span import Edit, Span

FED = "  %fed = add i32 %n, 1\n"
READ = "  %read = call i32 @llvm.amdgcn.readlane.i32(i32 %fed, i32 0)\n"
STORE = "  store i32 %read, ptr %out\n"


def fixed(text):
    return fix_all(analyzer_of(text), unsafe=True).text


def kernel(body):
    return f"define amdgpu_kernel void @f(i32 %n, ptr %out) {{\n{body}  ret void\n}}\n"


@pytest.mark.parametrize(
    "rest",
    [
        "",
        "  %twice = shl i32 %read, 1\n",
        "  %again = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %read)\n",
        "  br label %loop\nloop:\n  %sum = phi i32 [ %read, %0 ], [ %sum, %loop ]\n  br label %loop\nend:\n",
    ],
)
def test_unused_code_keeps_its_finding_and_its_text(rest):
    text = kernel(FED + READ + rest)
    assert any(result.fix for result in analyzer_of(text).results())
    assert fixed(text) == text


def test_used_code_beside_it_is_fixed():
    unused = READ.replace("%read", "%later")
    assert fixed(kernel(FED + READ + unused + STORE)) == kernel(FED + unused + STORE.replace("%read", "%fed"))


def test_the_edits_touch_only_the_lines_that_change():
    analyzer = analyzer_of(kernel(FED + READ + "  ; stays\n" * 3 + STORE))
    removal, use = finish(fix_all_as_edits(analyzer, False, None))
    assert removal == Edit(Span(2, 0, 3, 0), "")
    assert (use.span.line, use.span.end_line) == (6, 6)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("text", [ROW_SHARE, TENSOR_COPY], ids=["row_share", "tensor_copy"])
def test_the_edits_give_the_fixed_text(text, line_end):
    text = text.replace("\n", line_end)
    edits = finish(fix_all_as_edits(analyzer_of(text), True, None))
    assert Buffer(text).edited(edits) == fixed(text) != text


def test_any_rounds_of_edits_merge_into_one():
    rng = random.Random(1)

    def some_text(pieces):
        return "".join(rng.choices(["a", "b", "é", "\n", "\r\n"], k=rng.randrange(pieces)))

    for _ in range(500):
        original = buffer = Buffer(some_text(30))
        history = EditHistory(original.lines)
        for _ in range(3):
            places = [(n, c) for n in range(len(buffer.lines)) for c in range(len(buffer.line(n)) + 1)]
            ends = sorted(rng.choices(places, k=6))
            edits = [Edit(Span(*ends[i], *ends[i + 1]), some_text(4)) for i in (0, 2, 4)]
            history.record(buffer.lines, edits)
            buffer = Buffer(buffer.edited(edits))
        merged = history.edits_to(buffer.text)
        assert original.edited(merged) == buffer.text
        assert all(original.clamp(edit.span) == edit.span for edit in merged)
