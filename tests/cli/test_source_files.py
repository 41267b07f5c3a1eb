"""`check`, `explain` and `kernels` on Python, HIP and OpenCL files."""

import json
import os
import re
import shutil
from itertools import product
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.builds import (
    SMALL_BLOCK,
    SOURCE,
    SPILLING_BLOCK,
    TRITON_SOURCE,
    run_with_triton,
    write_build,
    write_source,
)
from wavelens.engine.steps import finish
from wavelens.ide.source.findings import BuildFinding, findings_on
from wavelens.rules.rule import Severity
from wavelens.toolchain.builds.of_source import BuildsOfSource
from wavelens.toolchain.sources import read_source_text

HIP = """#include "stride.h"
#define __global__ __attribute__((global))
namespace ops {
template <int N> __global__ void gather(float *to, float *from) {
  to[__builtin_amdgcn_workitem_id_x()] = from[__builtin_amdgcn_workitem_id_x() * N];
}
template __global__ void gather<STRIDE>(float *, float *);
template __global__ void gather<1>(float *, float *);
}
"""


@pytest.fixture(autouse=True)
def _own_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_HOME", str(tmp_path))
    monkeypatch.setenv("TORCHINDUCTOR_CACHE_DIR", str(tmp_path / "inductor"))
    monkeypatch.setattr(
        "wavelens.toolchain.builds.folders.user_cache_path", lambda *_, **__: tmp_path / ".own"
    )
    for name in ("TRITON_CACHE_DIR", "TRITON_DUMP_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def source(tmp_path):
    return write_source(tmp_path / "k.py")


@pytest.fixture
def cache(tmp_path):
    return tmp_path / ".triton/cache"


def findings(wavelens, *arguments):
    return json.loads(wavelens("check", "--format=json", *arguments).out)


def rows(wavelens, *arguments):
    return json.loads(wavelens("kernels", "--format=json", *arguments).out)


def test_a_finding_is_given_once_on_its_line_with_its_builds(wavelens, source, cache):
    write_build(cache / "A", source, num_warps=2, age=60)
    write_build(cache / "B", source, num_warps=4)
    write_build(cache / "C", source, stride=1)
    [found] = findings(wavelens, "k.py")
    assert [found[key] for key in ("path", "line", "column", "end_column")] == ["k.py", 8, 9, 32]
    assert found["message"].endswith("[2 of 3 builds: gfx942 num_warps=4; gfx942 num_warps=2]")
    assert found["builds"] == [{"path": f".triton/cache/{name}/copy.llir", "line": 7} for name in "BA"]
    [result] = json.loads(wavelens("check", "--format=sarif", "k.py").out)["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("k.py", 8)
    assert re.fullmatch(r"::notice file=k.py,line=8,.*\n", wavelens("check", "--format=github", "k.py").out)
    assert wavelens("check", "--fail-on=info", "k.py").status == 1
    assert findings(wavelens, "k.py", "--builds", cache / "C") == []
    assert "none of its builds is for gfx950" in wavelens("check", "k.py", "--mcpu=gfx950").err


def test_the_dump_folder_and_inductor_count_but_a_dumped_copy_does_not(wavelens, source, cache, tmp_path):
    write_build(cache / "A", source)
    write_build(tmp_path / ".triton/dump/A", source).with_suffix(".json").unlink()
    write_build(tmp_path / ".triton/dump/B", source, stride=512).with_suffix(".json").unlink()
    write_build(tmp_path / "inductor/triton/0/C", source)
    [found] = findings(wavelens, "k.py")
    assert sorted(Path(each["path"]).parent.name for each in found["builds"]) == ["A", "B", "C"]


def test_with_no_build_it_says_how_to_make_one_and_runs_no_python(wavelens, tmp_path):
    write_source(tmp_path / "k.py", f"open('ran', 'w')\n{SOURCE}")
    for arguments in (
        ["check", "k.py"],
        ["check", "--compile", "k.py"],
        ["explain", "k.py:8"],
        ["kernels", "k.py"],
    ):
        ran = wavelens(*arguments)
        assert (ran.status, ran.out) == (2, "")
        assert "run it once" in ran.err
    assert not Path("ran").exists()
    assert "no such file" in wavelens("check", "gone.py").err
    assert "no such folder" in wavelens("check", "k.py", "--builds=gone").err
    assert "only IR can be" in wavelens("check", "k.py", "--fix").err
    assert "found no build" in wavelens("kernels").err


@pytest.mark.parametrize(
    ("old", "new", "is_current"),
    [
        ("import triton\n", "import os\nimport triton\n", False),
        ("    x = ", "    value = ", False),
        ("arange(0, 64)", "arange(0, 32)", False),
        ("arange(0, 64)", "arange(0, 64)  # lanes", True),
        ("STRIDE = 1024\n", "STRIDE = 1024\nprint('done')\n", True),
        ("\n", "\r\n", True),
    ],
)
def test_an_edit_to_the_kernel_outdates_its_build(wavelens, source, cache, old, new, is_current):
    write_build(cache / "A", source)
    [before] = findings(wavelens, "k.py")
    write_source(source, SOURCE.replace(old, new), age=0)
    ran = wavelens("check", "--format=json", "k.py")
    assert json.loads(ran.out) == ([before] if is_current else [])
    assert ("has changed since the last build: `copy`" in ran.err) == (not is_current)


def test_a_build_that_may_be_older_than_an_edit_says_so(wavelens, source, cache):
    write_build(cache / "A", source, age=200)
    assert findings(wavelens, "k.py")[0]["message"].endswith("built before the file was last saved]")


def test_a_newer_build_supersedes_one_from_before_an_edit_until_that_is_undone(wavelens, source, cache):
    write_build(cache / "A", source)
    assert len(findings(wavelens, "k.py")) == 1
    edited = SOURCE.replace("STRIDE = 1024", "STRIDE = 1")
    write_source(source, edited, age=30)
    write_build(cache / "B", source, stride=1, age=20)
    ran = wavelens("check", "k.py")
    assert ran.out.startswith("No findings")
    assert "left out 1 build from before an edit" in ran.err
    write_source(source, edited + "print('done')\n", age=10)
    assert findings(wavelens, "k.py") == []
    # Triton then uses its cache, and writes nothing.
    write_source(source, age=5)
    assert len(findings(wavelens, "k.py")) == 1


def test_a_corrupt_history_only_loses_what_it_knew(wavelens, source, cache, tmp_path):
    write_build(cache / "A", source)
    before = findings(wavelens, "k.py")
    [history] = tmp_path.glob(".own/sources/*/history.json")
    for damage in ("", "[1]", '{"a": 3}', '{"a": []}'):
        history.write_text(damage)
        assert findings(wavelens, "k.py") == before


def test_a_copy_keeps_its_builds_but_a_variant_or_a_namesake_has_none(wavelens, source, cache, tmp_path):
    write_build(cache / "A", source)
    assert len(findings(wavelens, write_source(tmp_path / "copy/other.py"))) == 1
    for text in (SOURCE.replace("64", "32"), "def copy():\n    pass\n"):
        ran = wavelens("check", write_source(tmp_path / "variant/k.py", text))
        assert (ran.status, "has changed" in ran.err) == (2, False)


@pytest.mark.parametrize(
    ("suffix", "kept"),
    # A build with no metadata is whole: that is how Triton dumps one.
    [(".llir", None), (".amdgcn", None), *product([".llir", ".amdgcn", ".json"], [0, 0.5, 0.9])],
)
def test_a_broken_build_is_skipped_with_one_message(wavelens, source, cache, suffix, kept):
    write_build(cache / "good", source)
    for name in "AB":
        path = write_build(cache / name, source, stride=512).with_suffix(suffix)
        text = path.read_text()
        path.unlink() if kept is None else path.write_text(text[: int(len(text) * kept)])
    ran = wavelens("check", "--format=json", "k.py")
    assert (ran.status, [len(each["builds"]) for each in json.loads(ran.out)]) == (0, [1])
    assert re.fullmatch(r"wavelens: k.py: skipped 2 builds whose files .*\n", ran.err)
    ran = wavelens("kernels", "--format=json")
    # It reads no IR.
    assert (len(json.loads(ran.out)), ran.err.count("\n")) == ((3, 0) if suffix == ".llir" else (1, 1))


def test_another_backends_build_is_skipped(wavelens, source, cache):
    write_build(cache / "A", source)
    write_build(cache / "B", source, target={"backend": "cuda", "arch": 90}).with_suffix(".amdgcn").unlink()
    ir = cache / "B/copy.llir"
    ir.write_text(ir.read_text().replace("amdgpu_kernel", "ptx_kernel"))
    for command in (["check", "k.py"], ["kernels"]):
        ran = wavelens(*command)
        assert (ran.status, ran.err.count("\n")) == (0, 1)
        assert "a build for another backend" in ran.err


def test_the_sources_comments_and_settings_apply(wavelens, cache, tmp_path):
    comment = SOURCE.replace("STRIDE)\n", "STRIDE)  # wavelens: ignore=uncoalesced-access\n")
    write_build(cache / "A", write_source(tmp_path / "one/k.py", comment))
    assert findings(wavelens, "one/k.py") == []
    write_source(tmp_path / "one/k.py")
    assert len(findings(wavelens, "one/k.py")) == 1
    Path("one/wavelens.toml").write_text('ignore = ["uncoalesced-access"]')
    assert findings(wavelens, "one/k.py") == []


@pytest.mark.parametrize(("parameters", "name"), [("X, Y", "`Y`"), ("X, Y, n", "`%1`")])
def test_arguments_take_the_sources_names_if_none_became_a_constant(tmp_path, cache, parameters, name):
    ir = write_build(cache / "A", write_source(tmp_path / "k.py", SOURCE.replace("X, Y", parameters)))
    text = ir.read_text().replace("%1) !dbg", "%1, ptr addrspace(1) %2, ptr addrspace(1) %3) !dbg")
    ir.write_text(text)
    source = read_source_text(tmp_path / "k.py")
    [build] = finish(BuildsOfSource(tmp_path / "k.py").survey(source, [cache])).builds
    finding = BuildFinding("narrow-accesses", Severity.INFO, "since `%1` is unaligned", "copy", 0, (), ())
    [found] = findings_on(source, [(build, [finding])])
    assert found.message == f"since {name} is unaligned [gfx942]"


def test_explain_says_what_a_line_costs_and_became(wavelens, source, cache):
    write_build(cache / "A", source)
    out = wavelens("explain", "k.py:8").out
    for part in (
        "64 cache lines",
        "2 instructions: 1 vector, 1 memory",
        "A/copy.llir:7",
        "[uncoalesced-access]",
    ):
        assert part in out
    assert "became no code" in wavelens("explain", "k.py:12").out
    assert "its last is 12" in wavelens("explain", "k.py:13").err


def test_kernels_shows_what_differs_and_what_limits(wavelens, source, cache):
    for name, block, alignment, figures in (
        ("A", 64, "", {"vgprs": 128}),
        ("B", 256, " {tt.divisibility = 16 : i32}", {"num_warps": 4, "shared": 32768}),
    ):
        write_build(cache / name, source, **figures).with_suffix(".ttgir").write_text(
            f'tt.func public @copy(%X: !tt.ptr<f32>{alignment} loc("X"(#loc))) {{\n'
            f"  %x = tt.load %p : tensor<{block}x!tt.ptr<f32>>\n"
        )
    first, second = rows(wavelens)
    assert (first["path"], first["source"]) == (".triton/cache/A/copy.llir", {"path": "k.py", "line": 6})
    keys = ("occupancy", "limited_by", "lds_bytes", "differences")
    assert [first[key] for key in keys] == [4, "vgprs", 0, "64 num_warps=1 unaligned(X)"]
    assert [second[key] for key in keys] == [2, "lds", 32768, "256 num_warps=4"]
    assert re.search(r"copy +k.py:6\n +A +gfx942 +128 +12 +0 +0 +4 +VGPRs", wavelens("kernels").out)
    assert len(rows(wavelens, "k.py")) == 2
    assert len(rows(wavelens, cache / "A/copy.amdgcn")) == 1


def test_hip_is_compiled_on_request_and_is_stale_once_a_header_changes(wavelens, tmp_path):
    flags = ["--compile", f"--clang={needs.program('clang-22')}"]
    write_source(tmp_path / "k.hip", HIP)
    header = write_source(tmp_path / "include/stride.h", "#define STRIDE 1024\n")
    assert "add --compile" in wavelens("check", "k.hip").err
    assert "--mcpu" in wavelens("check", "k.hip", *flags).err
    assert re.search("not found; .*--clang-flags", wavelens("check", "k.hip", "--mcpu=gfx942", *flags).err)
    [found] = findings(wavelens, "k.hip", *flags, "--clang-flags=-Iinclude --offload-arch=gfx942")
    assert (found["line"], found["rule"]) == (5, "uncoalesced-access")
    assert findings(wavelens, "k.hip") == [found]
    assert "ops::gather<1024>" in wavelens("kernels", "k.hip").out
    ir = found["builds"][0]["path"]
    for name, count in (("gather", 2), ("ops::gather<1>", 1), ("void ops::gather<1>(float *, float *)", 1)):
        assert len(json.loads(wavelens("isa", ir, "--format=json", "--function", name).out)) == count
    assert wavelens("isa", ir, "--function=ops").status == 2

    shutil.move(ir, "by_hand.ll")
    assert findings(wavelens, "k.hip")[0]["builds"][0]["path"] == "by_hand.ll"
    write_source(tmp_path / "k.hip", HIP.replace("* N", "+ N"))
    assert "has changed" in wavelens("check", "k.hip").err
    write_source(tmp_path / "k.hip", HIP)
    assert wavelens("check", "k.hip").status == 0
    write_source(header, "#define STRIDE 2\n")
    assert "has changed" in wavelens("check", "k.hip").err


def test_opencl_is_compiled_but_not_assembly_that_reads_a_file(wavelens, tmp_path):
    flags = ["--compile", f"--clang={needs.program('clang-22')}", "--mcpu=gfx1100"]
    kernel = "kernel void k(global long *p, long d) {\n  *p = *p / d;\n}\n"
    assert [each["line"] for each in findings(wavelens, write_source(tmp_path / "k.cl", kernel), *flags)] == [
        2
    ]
    Path("private.txt").write_text("confidential\n")
    write_source(tmp_path / "k.cl", kernel.replace("*p = *p / d", '__asm(".include \\"private.txt\\"")'))
    ran = wavelens("check", "k.cl", *flags)
    assert (ran.status, "confidential" in ran.out + ran.err) == (2, False)


def test_hipcc_is_found_in_rocms_folder_and_gets_no_path_that_a_shell_reads(wavelens, tmp_path, monkeypatch):
    hipcc = write_source(tmp_path / "rocm/bin/hipcc", '#!/bin/sh\necho "error: given $*" >&2; exit 1\n')
    hipcc.chmod(0o755)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path / "rocm"))
    monkeypatch.setenv("PATH", os.devnull)
    for name, message in (("k.hip", "given -x hip --offload-device-only"), ("$k.hip", "a path with '$'")):
        assert (
            message in wavelens("check", write_source(tmp_path / name, HIP), "--compile", "--mcpu=gfx942").err
        )


def test_with_real_triton_a_spill_goes_when_the_block_shrinks(wavelens, tmp_path, cache):
    source = write_source(tmp_path / "k.py", TRITON_SOURCE)
    run_with_triton(source, cache, TRITON_KERNEL_DUMP="1")
    [spill] = (each for each in findings(wavelens, "k.py") if each["rule"] == "register-spill")
    assert (6 <= spill["line"] <= 10, len(spill["builds"])) == (True, 1)
    source.write_text(TRITON_SOURCE.replace(SPILLING_BLOCK, SMALL_BLOCK))
    run_with_triton(source, cache)
    assert "register-spill" not in wavelens("check", "k.py").out
    assert {(*row["blocks"], row["spilled_vgprs"] > 0) for row in rows(wavelens)} == {
        ("4096", True),
        ("256", False),
    }


@pytest.mark.parametrize("name", ["triton-cache/k.py", "hip-costs/costs.hip"])
def test_every_finding_of_the_corpus_builds_is_given_once(wavelens, corpus, name):
    source = corpus.root / name
    of_ir = {(each["source"]["line"], each["rule"]) for each in findings(wavelens, source.parent)}
    on_source = [
        (each["line"], each["rule"]) for each in findings(wavelens, source, "--builds", source.parent)
    ]
    assert of_ir
    assert sorted(on_source) == sorted(of_ir)


def test_kernels_agrees_with_all_the_assembly_of_the_corpus(wavelens, corpus):
    listed = {Path(row["path"]).with_suffix(".amdgcn"): row for row in rows(wavelens, corpus.root)}
    assert set(listed) == set(corpus.root.rglob("*.amdgcn"))
    for path, row in listed.items():
        assembly, ir = path.read_text(), path.with_suffix(".llir").read_text()
        stated = {key: int(value) for key, value in re.findall(r"[.;] ?(\w+): +(\d+)\n", assembly)}
        shared = json.loads(path.with_suffix(".json").read_text())["shared"]
        assert row["vgprs"] == stated["vgpr_count"]
        assert row["spilled_vgprs"] == stated["vgpr_spill_count"]
        assert row["lds_bytes"] == stated["group_segment_fixed_size"] + shared
        assert row["compiler_occupancy"] == stated["Occupancy"]
        assert (row["occupancy"] < stated["Occupancy"]) == (row["limited_by"] == "lds")
        assert re.search(rf'DISubprogram\(name: "{row["function"]}".* line: {row["source"]["line"]},', ir)
