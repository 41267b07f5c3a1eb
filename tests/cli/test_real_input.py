"""Files as people really save them, and files that are not IR at all."""

import json
import os
import stat
from pathlib import Path

import pytest

from tests.support.engine import fixed
from tests.support.samples import ROW_SHARE, TENSOR_COPY, WATERFALL
from wavelens.cli import check_file
from wavelens.engine.fixing import Fixed

SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "tabs": lambda data: data.replace(b"\n  ", b"\n\t\t").replace(b" = ", b"\t=\t"),
    "no final newline": lambda data: data.rstrip(),
    "latin-1": lambda data: data.replace(b"entry:", b"entry: ; caf\xe9 \xff\x85"),
    "form feed": lambda data: data.replace(b"\n\n", b"\n\f\n").replace(b"entry:", b"entry: ; \f x"),
    "emoji": lambda data: data.replace(b"entry:", "entry: ; 😀 \u2028 x".encode()),
    "quoted names": lambda data: data.replace(b"%entry", b'%"\xc3\xa9 x"').replace(
        b"entry:", b'"\\C3\\A9 x":'
    ),
}


def checked(wavelens, *flags):
    return json.loads(wavelens("check", "a.ll", "--format", "json", *flags).out)


@pytest.mark.parametrize("text", [TENSOR_COPY, WATERFALL, ROW_SHARE], ids=["tensor", "waterfall", "row"])
@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_same_findings_and_fixing_keeps_the_bytes(wavelens, text, save):
    def essentials(findings):
        return [{key: value for key, value in each.items() if key != "notes"} for each in findings]

    path = Path("a.ll")
    path.write_text(text)
    clean = checked(wavelens)
    assert clean
    path.write_bytes(save(text.encode()))
    assert essentials(checked(wavelens)) == essentials(clean)
    checked(wavelens, "--fix")
    assert path.read_bytes() == save(fixed(text, unsafe=False).encode())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_bytes(b"BC\xc0\xde\x35\x14"), "bitcode"),
        (lambda path: path.write_text(TENSOR_COPY, encoding="utf-16"), "UTF-16"),
        (lambda path: None, "no such file"),
        (lambda path: path.symlink_to(path), "symbolic links"),
        (lambda path: path.touch() or os.truncate(path, 100_000_001), "100 MB"),
    ],
    ids=["bitcode", "utf-16", "missing", "unreadable", "huge"],
)
def test_unreadable_input_gives_one_message_and_the_rest_is_checked(wavelens, make, cause):
    make(Path("bad.ll"))
    Path("a.ll").write_text(TENSOR_COPY)
    ran = wavelens("check", "bad.ll", "a.ll", "--format", "json")
    [message] = ran.err.splitlines()
    assert message.startswith("wavelens: bad.ll: ")
    assert cause in message
    assert (ran.status, len(json.loads(ran.out))) == (2, 2)


def test_fixing_replaces_the_file_behind_a_link_and_keeps_its_mode(wavelens):
    real = Path("real.txt")
    real.write_text(TENSOR_COPY)
    real.chmod(0o640)
    Path("a.ll").symlink_to(real)
    with real.open() as held_open:
        checked(wavelens, "--fix")
        assert held_open.read() == TENSOR_COPY
    assert Path("a.ll").is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == (fixed(TENSOR_COPY), 0o640)
    assert sorted(os.listdir()) == ["a.ll", "real.txt"]


@pytest.mark.parametrize("flags", [[], ["--select", "tensor-short-form"]])
def test_a_result_with_a_new_error_is_not_written(wavelens, monkeypatch, flags):
    spoilt = TENSOR_COPY.replace("<8 x i32> %shape, <4", "<8 x i32> %gone, <4")
    monkeypatch.setattr(check_file, "fix_all", lambda *_: Fixed(spoilt, {}))
    Path("a.ll").write_text(TENSOR_COPY)
    ran = wavelens("check", "a.ll", "--fix", *flags)
    assert (ran.status, Path("a.ll").read_text()) == (2, TENSOR_COPY)
    assert "not fixed, because the result would have a new" in ran.err


FUNCTION = """define amdgpu_ps i32 @f{}(i32 inreg %u) {{
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)
  ret i32 %r
}}
"""


@pytest.mark.parametrize(
    "top", ['@s = global [1 x i8] c"open', "@s = global { i8 } {", "define void @open() {"]
)
def test_something_left_open_at_the_top_costs_nothing_below(wavelens, top):
    Path("a.ll").write_text(f"{top}\n" + "".join(map(FUNCTION.format, range(200))))
    assert [each["rule"] for each in checked(wavelens)] == ["syntax-error"] + ["uniform-lane-read"] * 200


def test_a_function_of_50000_blocks_does_not_overflow_the_stack(wavelens):
    blocks = "".join(f"b{n}:\n  br i1 %c, label %b{n + 1}, label %end\n" for n in range(50_000))
    Path("a.ll").write_text(
        f"define void @f(i1 %c) {{\n{blocks}b50000:\n  br label %b1\nend:\n  ret void\n}}\n"
    )
    assert checked(wavelens) == []
    [function] = json.loads(wavelens("uniformity", "a.ll", "--format", "json").out)
    assert len(function["divergent_branches"]) == 50_000


@pytest.mark.parametrize(
    ("piece", "findings"), [("/* ", 1), ("(", 1), ('"', 1), ("word ", 1), (";", 0), ("; wavelens: a= ,", 2)]
)
def test_a_line_of_a_megabyte_ends(wavelens, piece, findings):
    Path("a.ll").write_text(piece * (1_000_000 // len(piece)) + " ; wavelens:")
    assert len(checked(wavelens)) == findings


def test_a_constant_nested_to_the_limit_is_read(wavelens):
    constant = "getelementptr (i8, ptr " * 199 + "@g" + ", i64 1)" * 199
    Path("a.ll").write_text(f"@g = global i8 0\ndefine ptr @f() {{\n  ret ptr {constant}\n}}\n")
    assert wavelens("check", "a.ll") == (0, "No findings in 1 file.\n", "")
