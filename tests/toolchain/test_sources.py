import hashlib
import json
import os
from pathlib import Path

import pytest

from tests.support.engine import analyzer_of
from wavelens.ide.compiled.hover import source_hover
from wavelens.ir.debug_info import DebugLines, Frame
from wavelens.toolchain import files
from wavelens.toolchain.source_text import MAX_SOURCE_BYTES
from wavelens.toolchain.sources import Doubt, Sources, own_frame

KERNEL = """define amdgpu_ps i32 @f(i32 inreg %u) !dbg !3 {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0), !dbg !6
  %s = add i32 %r, 1
  %t = add i32 %s, 1, !dbg !DILocation(line: 1, column: 9, scope: !DILexicalBlock(scope: !3, file: !1))
  ret i32 %t
}
!1 = !DIFile(filename: "kern.py", directory: "/build/job/ops")
!2 = !DIFile(filename: "standard.py", directory: "/venv/site-packages/triton/language")
!3 = distinct !DISubprogram(name: "f", linkageName: "f, line: 9", file: !1, line: 4)
!4 = distinct !DISubprogram(name: "reduce", file: !2, line: 100)
!5 = !DILocation(line: 2, column: 5, scope: !3)
!6 = !DILocation(line: 120, column: 3, scope: !4, inlinedAt: !5)
"""
SOURCE = "def g(x):\n    total = ops.sum(x)\n\ndef f(u):\n    g(u)\n"


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path.absolute()


def frames(text, line, **options):
    return DebugLines(analyzer_of(text).document).frames_at(line, **options)


def test_the_chain_runs_from_the_library_to_the_kernel():
    assert [each[1:6] for each in frames(KERNEL, 1)] == [
        ("standard.py", 120, 3, "reduce", 100),
        ("kern.py", 2, 5, "f", 4),
    ]
    assert own_frame(frames(KERNEL, 1)).filename == "kern.py"


def test_a_statement_with_no_location_borrows_its_users_or_its_functions():
    assert frames(KERNEL, 2) == frames(KERNEL, 6, or_nearby=True) == ()
    assert [frames(KERNEL, line, or_nearby=True)[0].line for line in (2, 4)] == [1, 4]


def test_a_kernel_installed_among_libraries_is_still_the_users():
    helper, library, kernel = (
        Frame("/venv/site-packages/app", name, line, 1)
        for name, line in (("k.py", 5), ("lib.py", 6), ("k.py", 7))
    )
    assert own_frame((library, helper, kernel)) is helper


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("scope: !3)\n!6", "scope: !3, inlinedAt: !6)\n!6"),
        ('name: "reduce", file: !2', "scope: !4"),
        ("inlinedAt: !5", "inlinedAt: !99"),
        ("line: 2,", f"line: {'9' * 5000},"),
        ('"kern.py"', '"kern\\00.py"'),
        ('"kern.py"', f'"{"k" * 5000}.py"'),
        ("!5 = !DILocation(line: 2, column: 5, scope: !3)", "!5 = !{}"),
    ],
    ids=range(7),
)
def test_bad_debug_information_costs_no_finding(wavelens, old, new):
    assert old in KERNEL
    write("a.ll", KERNEL.replace(old, new))
    for format in ("text", "json", "sarif", "github"):
        assert "uniform-lane-read" in wavelens("check", "--format", format).out


def test_every_format_names_the_source(wavelens):
    write("out/a.ll", KERNEL)
    write("ops/kern.py", SOURCE)
    assert "   = source: ops/kern.py:2:5: total = ops.sum(x)\n" in wavelens("check").out
    [finding] = json.loads(wavelens("check", "--format", "json").out)
    assert finding["source"] == {"path": "ops/kern.py", "line": 2, "column": 5}
    [result] = json.loads(wavelens("check", "--format", "sarif").out)["runs"][0]["results"]
    assert result["relatedLocations"][-1]["physicalLocation"] == {
        "artifactLocation": {"uri": "ops/kern.py"},
        "region": {"startLine": 2, "startColumn": 5},
    }
    assert "  inlined at ops/kern.py:2: total = ops.sum(x)\n" in wavelens("explain", "out/a.ll:2").out


def test_a_missing_source_costs_only_the_quotation(wavelens):
    write("a.ll", KERNEL)
    ran = wavelens("check")
    assert (ran.status, ran.err) == (0, "")
    assert "   = source: /build/job/ops/kern.py:2:5" in ran.out


def test_a_path_is_mapped_by_the_flag_or_relative_to_the_settings_file(wavelens):
    write("p/out/a.ll", KERNEL)
    write("p/out/kern.py", SOURCE.replace("total", "a_namesake"))
    write("p/checkout/ops/kern.py", SOURCE)
    assert "a_namesake" in wavelens("check").out
    assert "ops.sum" in wavelens("check", "--source-map", "/build/job/=p/checkout").out
    assert "a_namesake" in wavelens("check", "--source-map", "/build/jo=p/checkout").out
    write("p/wavelens.toml", 'source-map = ["/build/job=checkout"]')
    assert "ops.sum" in wavelens("check").out


@pytest.mark.parametrize(
    ("is_at_its_path", "text", "doubt"),
    [
        (True, "TOKEN = 1\nTOKEN = 2\n\nf = 3\n", Doubt.CHANGED),
        (True, f"\n{SOURCE}", Doubt.CHANGED),
        (False, f"\n{SOURCE}", Doubt.CHANGED),
        (False, SOURCE.replace("def f", "def other"), Doubt.MISSING),
    ],
    ids=range(4),
)
def test_a_file_without_the_function_at_its_line_is_not_quoted(wavelens, is_at_its_path, text, doubt):
    folder = write("kern.py", text).parent
    write("a.ll", KERNEL.replace("/build/job/ops", str(folder)) if is_at_its_path else KERNEL)
    assert f"kern.py:2 ({doubt.value})\n" in wavelens("explain", "a.ll:2").out
    assert not any(word in wavelens("check").out for word in ("TOKEN", "ops.sum", "def g"))


def test_a_file_with_no_evidence_is_linked_but_not_quoted(tmp_path):
    write(tmp_path / "utils.py", SOURCE)
    found = Sources(tmp_path / "a.ll").line_of(Frame(str(tmp_path), "utils.py", 2, 5, "f"))
    assert (found.is_found, found.text, found.doubt) == (True, None, Doubt.UNCONFIRMED)


@pytest.mark.parametrize(
    ("saved", "is_quoted"),
    [
        (b"void f() {\n  g();\n}\n", True),
        (b"\xef\xbb\xbfvoid f() {\r\n  g();\r\n}\r\n", True),
        (b"void f() {\n  h();\n}\n", False),
    ],
    ids=range(3),
)
@pytest.mark.parametrize("algorithm", ["md5", "sha256"])
def test_a_checksum_outranks_the_name(tmp_path, saved, is_quoted, algorithm):
    (tmp_path / "k.hip").write_bytes(saved)
    checksum = hashlib.new(algorithm, b"void f() {\n  g();\n}\n").hexdigest()
    found = Sources(tmp_path / "a.ll").line_of(Frame(".", "k.hip", 2, 3, "f", 1, checksum))
    assert (found.text, found.doubt) == (("g();", None) if is_quoted else (None, Doubt.CHANGED))


@pytest.mark.parametrize("column", [13, 12], ids=["Triton 3.9", "Triton 3.6"])
def test_a_line_added_inside_a_triton_kernel_is_noticed(wavelens, column):
    kernel = KERNEL.replace("file: !1, line: 4", "file: !1, line: 1").replace(
        "column: 5", f"column: {column}"
    )
    write("a.ll", kernel + '!0 = distinct !DICompileUnit(file: !1, producer: "triton")\n')
    write("kern.py", "def f(x):\n    total = ops.sum(x)\n")
    assert "total = ops.sum(x)" in wavelens("check").out
    write("kern.py", "def f(x):\n    x += 1\n    total = ops.sum(x)\n")
    assert Doubt.CHANGED.value in wavelens("explain", "a.ll:2").out


def test_a_windows_path_is_found_beside_the_ir(tmp_path):
    write(tmp_path / "kern.py", SOURCE.replace("\n", "\r\n"))
    found = Sources(tmp_path / "a.ll").line_of(Frame("C:\\work\\ops", "kern.py", 2, 0, "f", 4))
    assert (found.path, found.text) == (str(tmp_path / "kern.py"), "total = ops.sum(x)")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("pipe.py", os.mkfifo),
        ("folder.py", Path.mkdir),
        ("device.py", lambda path: path.symlink_to(os.devnull)),
        (os.devnull, lambda _: None),
        ("notes.txt", lambda path: path.write_text("private")),
        ("link.py", lambda path: path.symlink_to(write(path.with_name("key"), "private"))),
        ("huge.py", lambda path: path.write_text("private\n" + "x" * MAX_SOURCE_BYTES)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_not_an_ordinary_source_file_is_not_even_opened(tmp_path, monkeypatch, name, make):
    make(tmp_path / name)
    write(tmp_path / "fine.py", "def f(): ...")
    opened = []

    def spy(path, *arguments, **options):
        opened.append(path.name)
        return open(path, *arguments, **options)

    monkeypatch.setattr(files, "open", spy, raising=False)
    sources = Sources(tmp_path / "a.ll")
    assert sources.line_of(Frame(str(tmp_path), name, 1, 1, "f", 1)).text is None
    assert sources.line_of(Frame(str(tmp_path), "fine.py", 1, 1, "f", 1)).text == "def f(): ..."
    assert opened == ["fine.py"]


def test_the_hover_has_the_chain_and_keeps_the_source_as_text(tmp_path):
    write(tmp_path / "kern.py", "\n``` <b>x</b>\n\ndef f():")
    text = KERNEL.replace("standard.py", "[x](y).py")
    assert source_hover(analyzer_of(text), 1, Sources(tmp_path / "a.ll")) == (
        f"**Source:** \\[x\\]\\(y\\).py\\:120 in `reduce`, "
        f"inlined at [kern.py\\:2]({tmp_path.as_uri()}/kern.py#L2)"
        " in `f`\n\n````python\n``` <b>x</b>\n````"
    )


def test_the_findings_in_hip_costs_name_their_lines(wavelens, corpus):
    folder = corpus.root / "hip-costs"
    found = json.loads(wavelens("check", folder / "costs.gfx942.O3g.ll", "--format", "json").out)
    lines = (folder / "costs.hip").read_text().split("\n")
    assert found
    for finding in found:
        assert finding["source"]["path"] == str(folder / "costs.hip")
        above = lines[: finding["source"]["line"]]
        assert finding["function"] in [line for line in above if line.startswith(("K ", "__device__"))][-1]


def test_a_wrapper_with_a_reserved_name_counts_as_a_library():
    wrapper, kernel = Frame("", "k.hip", 3, 1, "__syncthreads"), Frame("", "k.hip", 40, 1, "reduce")
    assert own_frame((wrapper, kernel)) is kernel
