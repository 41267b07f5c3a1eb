import pytest

from tests.support.engine import analyzer_of, findings
from wavelens.engine.suppression import ignore_in_file, ignore_on_line

RULE = "uniform-lane-read"
TEXT = """; RUN: llc -mcpu=gfx1100
define amdgpu_ps void @f(i32 inreg %u) {
  %a = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)FIRST
  %b = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)
  ret void
}
"""


def reported(text):
    return [text.split("\n")[each.span.line].split()[0] for each in findings(text)]


@pytest.mark.parametrize(
    ("comment", "expected"),
    [
        ("", ["%a", "%b"]),
        (f" ; wavelens: ignore={RULE}", ["%b"]),
        (f" ; note ; wavelens: ignore=tensor-short-form, {RULE} -- on purpose", ["%b"]),
        (" ; wavelens: ignore=tensor-short-form", ["%a", "%b"]),
        (f"\n  ; wavelens: ignore={RULE}", ["%a"]),
        (f"\n; wavelens: ignore-file={RULE}", []),
        (f', !note !{{!"; wavelens: ignore={RULE}"}}', ["%a", "%b"]),
    ],
)
def test_comments(comment, expected):
    assert reported(TEXT.replace("FIRST", comment)) == expected


@pytest.mark.parametrize("comment", ["", " ; a note", " ; wavelens: ignore=tensor-short-form"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_written_comments_take_effect(comment, line_end):
    text = TEXT.replace("FIRST", comment).replace("\n", line_end)
    analyzer = analyzer_of(text)
    buffer = analyzer.document.buffer
    on_line = buffer.edited([ignore_on_line(buffer, RULE, analyzer.results()[0].span)])
    in_file = buffer.edited([ignore_in_file(buffer, RULE)])
    assert (reported(on_line), reported(in_file)) == (["%b"], [])
    assert on_line.count("wavelens:") == 1
    assert in_file.startswith(
        f"; RUN: llc -mcpu=gfx1100{line_end}; wavelens: ignore-file={RULE}{line_end}define"
    )
