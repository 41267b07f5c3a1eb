import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from tests.support import needs
from tests.support.engine import RUN_RULES, findings, fixed
from tests.support.samples import EXAMPLES, ROOT, TENSOR_COPY, WATERFALL, line_of
from wavelens.engine.fixing import fixable

BROKEN = "define void @f() {\n  ret void void\n}\n"
UNSAFE = """; RUN: llc -mcpu=gfx1100
; RUN: llc -mcpu=gfx900
define amdgpu_ps i1 @f(i1 inreg %c) {
  %mask = call i32 @llvm.amdgcn.ballot.i32(i1 %c)
  %any = icmp ne i32 %mask, 0
  ret i1 %any
}
"""


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode("utf-8", "surrogateescape"))
    return path


def rules_in(ran):
    return [each["rule"] for each in json.loads(ran.out)]


def test_text_shows_the_source_and_the_fix(wavelens):
    write(
        "a.ll",
        "define amdgpu_ps i32 @f() {\n\t%r = call i32 @llvm.amdgcn.readlane(i32 7, i32 0)\n\tret i32 %r\n}\n",
    )
    heading, *rest = wavelens("check", "a.ll").out.splitlines()
    assert heading.startswith("a.ll:2:2: info[uniform-lane-read]: ")
    assert rest == [
        " 2 |     %r = call i32 @llvm.amdgcn.readlane(i32 7, i32 0)",
        "   |     ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^",
        "   = fix: Replace with 7",
        "",
        "1 possible rewrite in 1 file. 1 can be fixed with --fix.",
    ]


def test_colour_is_only_for_those_who_want_it_and_the_file_cannot_add_its_own(wavelens, monkeypatch):
    write("a.ll", BROKEN.replace("void void", "void void ; \x1b]0;title\a"))
    assert "\x1b" not in wavelens("check").out
    monkeypatch.setenv("FORCE_COLOR", "1")
    out = wavelens("check").out
    assert "\x1b[1;31merror[syntax-error]:" in out
    assert "\x1b]" not in out


def test_json(wavelens):
    write("a.ll", TENSOR_COPY)
    line = line_of(TENSOR_COPY, "  call void @llvm.amdgcn.tensor.load")
    assert json.loads(wavelens("check", "a.ll", "--format", "json").out)[0] == {
        "path": "a.ll",
        "line": line,
        "column": 3,
        "end_line": line,
        "end_column": len(TENSOR_COPY.split("\n")[line - 1]) + 1,
        "function": "copy_tile",
        "rule": "tensor-short-form",
        "severity": "info",
        "message": "descriptor groups 2 and 3 are zero",
        "fix": {"title": "Shorten to tensor.load.to.lds.d2", "safe": True},
        "notes": [],
        "source": None,
        "pass": None,
    }


def test_sarif_fits_its_schema(wavelens):
    schema = ROOT / ".tools/sarif/package/lib/schemas/sarif-2.1.0-rtm.5.json"
    if not schema.exists():
        needs.missing("the SARIF schema, which .ci/run installs")
    write("a b/é.ll", WATERFALL.replace("%tid", '%"[x](1) {0}"'))
    write("c.ll", TENSOR_COPY + BROKEN)
    log = json.loads(wavelens("check", "--format", "sarif").out)
    jsonschema.validate(log, json.loads(schema.read_text(encoding="utf-8-sig")))
    [run] = log["runs"]
    assert [each["level"] for each in run["results"]] == ["note", "note", "error", "warning"]
    warning = run["results"][-1]
    assert run["tool"]["driver"]["rules"][warning["ruleIndex"]]["id"] == warning["ruleId"]
    assert warning["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "a%20b/%C3%A9.ll"
    assert r"\[x\](1) {{0}}" in warning["relatedLocations"][-1]["message"]["text"]


def test_github_format_escapes_the_files_text(wavelens):
    write("a,b:c.ll", 'define void @f() {\n  ret i32 %"x\n::error::y%0A"\n}\n')
    lines = wavelens("check", "--format", "github").out.splitlines()
    assert lines
    assert all(line.startswith("::error file=a%2Cb%3Ac.ll,line=2,") for line in lines)
    assert "%25" in "".join(lines)


@pytest.mark.parametrize(
    ("text", "flags", "status"),
    [
        (TENSOR_COPY, [], 0),
        (TENSOR_COPY, ["--fail-on", "info"], 1),
        (TENSOR_COPY, ["--fail-on", "info", "--fix"], 0),
        (WATERFALL, [], 1),
        (WATERFALL, ["--fail-on", "error"], 0),
        (BROKEN, ["--fail-on", "error"], 1),
        (TENSOR_COPY, ["--fix", "--diff"], 2),
        (TENSOR_COPY, ["--mcpu", "gfx9999"], 2),
        (TENSOR_COPY, ["--select", "no-such-rule"], 2),
    ],
    ids=lambda each: each if isinstance(each, int) else " ".join(each) if isinstance(each, list) else "",
)
def test_exit_status(wavelens, text, flags, status):
    assert wavelens("check", write("a.ll", text), *flags).status == status


def test_folders_are_searched_in_order_without_hidden_ones(wavelens):
    for name in ("b.ll", "a/z.llir", "a/notes.txt", ".cache/c.ll"):
        write(name, BROKEN)
    assert [each["path"] for each in json.loads(wavelens("check", "--format", "json").out)] == [
        "b.ll",
        "a/z.llir",
    ]


def test_the_summary_owns_up_to_text_that_was_skipped(wavelens):
    write("a.ll", ";--- a.ll\ndeclare void @f()\n;--- b.s\ns_nop 0\n\ns_endpgm\n")
    assert wavelens("check").out == "No findings in 1 file. Skipped 2 lines of text that is not IR.\n"


def test_the_summary_does_not_count_a_fix_that_fix_all_leaves_alone(wavelens):
    write("a.ll", "define void @f() {\n  %r = call i32 @llvm.amdgcn.readlane(i32 7, i32 0)\n  ret void\n}\n")
    assert wavelens("check").out.endswith("1 possible rewrite in 1 file.\n")


def test_unsafe_fixes_need_asking_for(wavelens):
    path = write("a.ll", UNSAFE)
    assert "1 can be fixed with --fix --unsafe-fixes" in wavelens("check", "--fix").out
    assert path.read_text() == UNSAFE
    wavelens("check", "--fix", "--unsafe-fixes")
    assert "ret i1 %c" in path.read_text()


@pytest.mark.parametrize(
    "text", [TENSOR_COPY, TENSOR_COPY.replace("\n", "\r\n").rstrip()], ids=["lf", "crlf"]
)
def test_diff_changes_nothing_and_patch_applies_it(wavelens, text):
    path = write("a.ll", text)
    diff = wavelens("check", "--diff").out
    assert path.read_bytes() == text.encode()
    subprocess.run([needs.program("patch"), "--binary", "-p0"], input=diff.encode(), check=True)
    assert path.read_bytes() == fixed(text).encode() != text.encode()


def test_standard_input_is_fixed_to_standard_output():
    command = [sys.executable, "-m", "wavelens", "check", "-", "--fix"]
    ran = subprocess.run(command, input=TENSOR_COPY, capture_output=True, text=True, check=True)
    assert ran.stdout == fixed(TENSOR_COPY)
    assert ran.stderr.splitlines() == [
        "Applied 2 fixes. No findings left in 1 file.",
        "On guessed arguments: ran 1 launch, 1 of 1 block, no race seen.",
    ]


class TestSettings:
    def test_nearest_file_wins(self, wavelens):
        write("wavelens.toml", 'ignore = ["tensor-short-form"]')
        write("inner/wavelens.toml", "\ufeff# nothing\r\n")
        write("a.ll", TENSOR_COPY)
        write("inner/deep/b.ll", TENSOR_COPY)
        assert {each["path"] for each in json.loads(wavelens("check", "--format", "json").out)} == {
            "inner/deep/b.ll"
        }

    def test_flags_lie_over_the_file(self, wavelens):
        write("wavelens.toml", 'ignore = ["tensor-short-form"]\nllvm-version = 23')
        write("a.ll", TENSOR_COPY)
        check = ("check", "--format", "json", "--select", "tensor-short-form")
        assert rules_in(wavelens(*check)) == []
        assert rules_in(wavelens(*check, "--llvm-version", "22")) == ["tensor-short-form"] * 2
        assert rules_in(wavelens(*check, "--llvm-version", "22", "--ignore", "tensor-short-form")) == []

    def test_syntax_errors_survive_select(self, wavelens):
        write("a.ll", BROKEN)
        assert rules_in(wavelens("check", "--format", "json", "--select", "tensor-short-form")) == [
            "syntax-error"
        ]

    def test_every_stored_key_opens(self, wavelens):
        hints = ["enabled", "sources", "branches", "loop-exits", "immediates", "floats", "all-values"]
        write(
            "wavelens.toml",
            'mcpu = "gfx1100"\nwave-size = 64\nllvm-version = 22\nselect = ["all"]\nunsafe-fixes = true\n'
            'extend-select = ["uniform-lane-read"]\nignore = []\n[hints]\n'
            + "".join(f"{key} = true\n" for key in hints),
        )
        write("a.ll", "define void @f() {\n  ret void\n}\n")
        assert wavelens("check").status == 0
        assert "gfx1100, wave64 (from the configured default)" in wavelens("uniformity", "a.ll").out

    @pytest.mark.parametrize(
        ("content", "cause"),
        [
            ("mcpu = ", "not valid TOML"),
            ("wave-size = 16", "`wave-size`: expected 32 or 64, not 16"),
            ('ignore = ["tensor-shortform"]', "did you mean `tensor-short-form`?"),
            ("wavesize = 32", "`wavesize`: no such setting"),
            ("# \udce9", "not UTF-8"),
        ],
        ids=range(5),
    )
    def test_a_bad_file_gives_one_message_and_stops_fixing_but_not_checking(self, wavelens, content, cause):
        write("wavelens.toml", content)
        paths = [write(name, TENSOR_COPY) for name in ("a.ll", "b.ll")]
        ran = wavelens("check", "--fix", "--format", "json")
        assert (ran.status, len(ran.err.splitlines()), len(rules_in(ran))) == (2, 1, 4)
        assert "wavelens.toml" in ran.err
        assert cause in ran.err
        assert [path.read_text() for path in paths] == [TENSOR_COPY] * 2


def test_every_example_is_valid_before_and_after_fixing(wavelens, llvm):
    shutil.copytree(EXAMPLES, "copy")
    assert wavelens("check", "copy", "--fix", "--unsafe-fixes").status == 0
    for path in (*EXAMPLES.glob("*.ll"), *Path("copy").glob("*.ll")):
        assert llvm.complaint(path.read_text()) is None


def test_fixing_a_copy_of_the_corpus_leaves_valid_files_valid(wavelens, corpus, llvm):
    shutil.copytree(corpus.root, "copy", copy_function=shutil.copyfile)
    for folder in (Path("copy"), *filter(Path.is_dir, Path("copy").rglob("*"))):
        folder.chmod(0o755)
    # Running every kernel would take minutes. tests/execution has the fixes of those rules.
    without_runs = ("--select", "all", "--ignore", ",".join(RUN_RULES))
    ran = wavelens("check", "copy", "--fix", "--fix-tests", "--unsafe-fixes", *without_runs, "--format=json")
    assert ran.err == ""
    texts = {path: corpus.read("copy" / path.relative_to(corpus.root)) for path in corpus.accepted()}
    changed = {path: text for path, text in texts.items() if text != corpus.read(path)}
    assert len(changed) > 50
    # Unlike opt, llvm-as verifies a module whose triple it does not know.
    verified = {path: llvm.run("llvm-as", "-disable-output", text=text) for path, text in changed.items()}
    assert {path.name: each.stderr for path, each in verified.items() if each.returncode} == {}
    # The only fixes left are in code whose result nothing uses.
    for path in {each["path"] for each in json.loads(ran.out) if each["fix"]}:
        assert not fixable(findings(corpus.read(Path(path)), "all", ignore=RUN_RULES), unsafe=True), path
