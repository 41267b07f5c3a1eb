import json
import os
import random
import re
from pathlib import Path

import pytest

from tests.support.engine import analyzer_of
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.ide.compiled.figures import resources_text
from wavelens.ide.compiled.hover import isa_hover
from wavelens.toolchain.assembly import read_assembly
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.triton_cache import cached_build, with_cached_launch

IR = """target triple = "amdgcn-amd-amdhsa"
define amdgpu_kernel void @scale(ptr addrspace(1) %p) !dbg !2 {
  %q = getelementptr float, ptr addrspace(1) %p, i32 4, !dbg !3
  %x = load float, ptr addrspace(1) %q, !dbg !3
  %y = fmul float %x, 2.0, !dbg !4
  ret void
}
!1 = !DIFile(filename: "ops.py", directory: "/elsewhere")
!2 = distinct !DISubprogram(name: "scale", file: !1, line: 1)
!3 = !DILocation(line: 2, column: 9, scope: !2)
!4 = !DILocation(line: 3, column: 5, scope: !2)
"""
ASSEMBLY = """\t.type\tscale,@function
scale:                                  ; @scale
\t.file\t1 "/elsewhere" "ops.py"
\t.loc\t1 2 9 prologue_end            ; ops.py:2:9
\tglobal_load_dword v0, v1, s[0:1] offset:16
.LBB0_1:
\t.loc\t1 3 5                         ; ops.py:3:5
\tscratch_store_dwordx2 off, v[2:3], off ; 8-byte Folded Spill
\tv_add_f32_e32 v0, v0, v0
\t.loc\t1 0 0
\ts_endpgm
.Lfunc_end0:
; Kernel info:
; TotalNumSgprs: 12
; NumVgprs: 8
; TotalNumVgprs: 16
; ScratchSize: 8
; LDSByteSize: 64 bytes/workgroup (compile time only)
; Occupancy: 8
\t.amdgpu_metadata
---
amdhsa.kernels:
  - .agpr_count:     8
    .args:
      - .name:           p
    .name:           scale
    .sgpr_spill_count: 0
    .vgpr_spill_count: 2
...
"""
METADATA = {"target": {"backend": "hip", "arch": "gfx942", "warp_size": 64}, "num_warps": 4, "shared": 20000}


@pytest.fixture(autouse=True)
def cache(wavelens, monkeypatch):
    monkeypatch.setenv("PATH", "")
    Path("scale.llir").write_text(IR)
    Path("scale.amdgcn").write_text(ASSEMBLY)
    Path("scale.json").write_text(json.dumps(METADATA))
    for path in Path().iterdir():
        os.utime(path, (1e9, 1e9))


def opened(path="scale.llir"):
    settings, _ = with_cached_launch(Settings(), Path(path))
    return analyzer_of(Path(path).read_text(), cached_launch=settings.cached_launch)


def isa(wavelens, path="scale.llir"):
    [function] = json.loads(wavelens("isa", path, "--format", "json").out)
    return function


def test_isa_needs_no_compiler(wavelens):
    def source(line, column):
        return {"path": "/elsewhere/ops.py", "line": line, "column": column}

    assert isa(wavelens) == {
        "function": "scale",
        "origin": "scale.amdgcn",
        "stale": False,
        "vgprs": 16,
        "sgprs": 12,
        "spilled_vgprs": 2,
        "spilled_sgprs": 0,
        "scratch_bytes": 8,
        "lds_bytes": 20064,
        "occupancy": 8,
        "occupancy_at_launch": 3,
        "waterfall_loops": 0,
        "loops": [],
        "line_sets": [],
        "instructions": [
            {"text": "global_load_dword v0, v1, s[0:1] offset:16", "lines": [4], "source": source(2, 9)},
            {"text": "scratch_store_dwordx2 off, v[2:3], off", "lines": [5], "source": source(3, 5)},
            {"text": "v_add_f32_e32 v0, v0, v0", "lines": [5], "source": source(3, 5)},
            {"text": "s_endpgm", "lines": [], "source": None},
        ],
    }
    assert wavelens("isa", "scale.llir").out.splitlines()[2:5] == [
        "  |   ; ops.py:2",
        "4 |   global_load_dword v0, v1, s[0:1] offset:16",
        "  | .LBB0_1:",
    ]


def test_the_launch_comes_from_the_metadata_unless_something_outranks_it(wavelens):
    target = opened().facts_at(1).target
    assert (str(target), target.provenance) == ("gfx942, wave64", "from Triton's cache")
    assert (target.workgroup_size, target.launch_lds_bytes) == ((256, 1, 1), 20000)
    assert "gfx1100, wave32 (from your choice)" in wavelens("uniformity", "scale.llir", "--mcpu=gfx1100").out
    assert "found no llc" in wavelens("isa", "scale.llir", "--mcpu=gfx1100").err


@pytest.mark.parametrize(
    ("old", "new", "seconds_later"), [("2.0", "3.0", 5), ("line: 3,", "line: 4,", 0), ("@scale", "@other", 0)]
)
def test_an_edit_makes_it_stale(wavelens, old, new, seconds_later):
    Path("scale.llir").write_text(IR.replace(old, new))
    os.utime("scale.llir", (1e9 + seconds_later,) * 2)
    assert isa(wavelens)["stale"]
    assert "scale.amdgcn is stale" in wavelens("isa", "scale.llir").err


def test_an_unsaved_edit_keeps_the_figures_but_no_place():
    analyzer = opened()
    build = finish(cached_build(analyzer, Path("scale.llir")))
    assert [each.span.line for each in build.results(analyzer)] == [4]
    assert "v_add_f32_e32" in isa_hover(build, 4)
    build = build.outdated()
    assert (build.results(analyzer), isa_hover(build, 4)) == ([], None)
    assert resources_text(build, build.function("scale")) == (
        "stale · 16 VGPRs · 12 SGPRs · 2 VGPRs spilled · 8 B scratch · 20,064 B LDS"
        " · occupancy 8, 3 with its LDS (scale.amdgcn)"
    )


@pytest.mark.parametrize(
    ("comment", "flags", "count"),
    [
        ("", [], 1),
        ("", ["--ignore", "register-spill"], 0),
        (" ; wavelens: ignore=register-spill", [], 0),
        ("\n; wavelens: ignore-file=register-spill", [], 0),
    ],
)
def test_register_spill_is_chosen_and_ignored_like_any_rule(wavelens, comment, flags, count):
    Path("scale.llir").write_text(IR.replace("!dbg !4", f"!dbg !4{comment}"))
    out = wavelens("check", *flags).out
    assert out.count("info[register-spill]") == count
    assert out.endswith(f"{'1 remark' if count else 'No findings'} in 1 file.\n")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("scale.json", "{"),
        ("scale.json", "[]"),
        ("scale.json", "[" * 100_000),
        ("scale.json", json.dumps(METADATA | {"num_warps": "4"})),
        ("scale.json", json.dumps(METADATA | {"num_warps": 400})),
        ("scale.json", json.dumps(METADATA | {"warp_size": [64]})),
        ("scale.json", json.dumps(METADATA).replace("20000", "9" * 5000)),
        ("scale.json", None),
        ("scale.amdgcn", ""),
        ("scale.amdgcn", "\x7fELF\0\0"),
        ("scale.amdgcn", ASSEMBLY[:300]),
        ("scale.amdgcn", None),
    ],
    ids=range(12),
)
def test_a_malformed_neighbour_gets_one_message(wavelens, name, content):
    os.remove(name)
    os.mkfifo(name) if content is None else Path(name).write_text(content)
    ran = wavelens("check")
    [message] = ran.err.splitlines()
    assert message.startswith(f"wavelens: {name}: ")
    assert ran.status == 0


def test_neighbours_saved_on_windows_read_the_same(wavelens):
    expected = isa(wavelens)
    for path in map(Path, ("scale.json", "scale.amdgcn")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert isa(wavelens) == expected


def test_the_cache_of_another_vendor_is_passed_over(wavelens):
    Path("scale.json").write_text(json.dumps({"target": {"backend": "cuda", "arch": 90}}))
    os.remove("scale.amdgcn")
    assert wavelens("check") == (0, "No findings in 1 file.\n", "")


@pytest.mark.parametrize("name", ["occupancy-granule", "occupancy-cu-mode"])
def test_occupancy_counts_lds_granules_and_cu_mode(wavelens, cases, name):
    assert isa(wavelens, cases.root / "wrong-cost" / name / "k.llir")["occupancy_at_launch"] == 4


def test_a_dump_folder_names_its_gpu_in_the_assembly_and_leaves_lds_unknown(wavelens, cases):
    path = cases.root / "wrong-cost/dump-folder/k.llir"
    assert (isa(wavelens, path)["lds_bytes"], str(opened(path).facts_at(6).target)) == (
        None,
        "gfx942, wave64",
    )
    ran = wavelens("isa", path, "--mcpu", "gfx1030")
    assert (ran.out, "found no llc" in ran.err) == ("", True)


def test_json_writes_a_long_list_of_lines_once(wavelens):
    def size(count):
        addition = "\tv_add_f32_e32 v0, v0, v0\n"
        adds = "".join(f"  %a{number} = fadd float %x, 1.0, !dbg !4\n" for number in range(count))
        Path("scale.llir").write_text(IR.replace("  ret void", f"{adds}  ret void"))
        Path("scale.amdgcn").write_text(ASSEMBLY.replace(addition, addition * count))
        return len(wavelens("isa", "scale.llir", "--format", "json").out)

    assert size(1000) < 11 * size(100)
    code = isa(wavelens)
    addition = code["instructions"][-2]
    assert (addition["lines"], code["line_sets"][addition["all_lines"]]) == (
        [*range(5, 21)],
        [*range(5, 106)],
    )


def test_names_outside_ascii_are_read():
    text = ASSEMBLY.replace('"ops.py"', r'"\303\251 \"x\".py"').replace("; @scale", r'; @"\C3\A9"')
    [code] = finish(read_assembly(text))
    assert (code.name, code.instructions[0].frames[0].filename) == ('"é"', 'é "x".py')


PIECES = [
    '"',
    "\\",
    "\\777",
    "\n",
    "\0",
    ":",
    ";",
    "@[ ",
    "9" * 30,
    "-1",
    "é",
    "[",
    "{",
    "null",
    "1e999",
    "true",
]


def mutated(text, chance):
    for _ in range(chance.randrange(1, 5)):
        at, other = chance.randrange(len(text) + 1), chance.randrange(len(text) + 1)
        piece = chance.choice(("", chance.choice(PIECES), text[other : other + chance.randrange(80)]))
        text = text[:at] + piece + text[at + chance.choice((0, 1, 2, 30)) :]
    return text


def test_mutated_neighbours_give_a_result_or_a_message():
    chance, path, outcomes = random.Random(int(os.environ.get("FUZZ_SEED", 1))), Path("scale.llir"), set()
    analyzer = opened()
    for _ in range(int(os.environ.get("FUZZ_RUNS", 600))):
        Path("scale.json").write_text(mutated(json.dumps(METADATA), chance))
        Path("scale.amdgcn").write_text(mutated(ASSEMBLY, chance))
        settings, problem = with_cached_launch(Settings(), path)
        assert not (problem and settings.cached_launch)
        try:
            build = finish(cached_build(analyzer, path))
        except ToolchainError:
            outcomes.add("refused")
            continue
        outcomes.add(len(build.results(analyzer)))
        assert all(resources_text(build, code) for code in build.functions)
    assert outcomes >= {"refused", 0, 1}


def test_every_folder_of_the_corpus_gives_its_own_figures_and_instructions(wavelens, corpus):
    paths = sorted(corpus.root.glob("triton-cache/*/*.llir"))
    assert paths
    for path in paths:
        found, text = isa(wavelens, path), path.with_suffix(".amdgcn").read_text()
        stated = {key: int(value) for key, value in re.findall(r"(\w+): +(\d+)$", text, re.MULTILINE)}
        shared = json.loads(path.with_suffix(".json").read_text())["shared"]
        keys = ("vgpr_count", "sgpr_count", "vgpr_spill_count", "private_segment_fixed_size", "Occupancy")
        names = ("vgprs", "sgprs", "spilled_vgprs", "scratch_bytes", "occupancy")
        assert [found[name] for name in names] == [stated[key] for key in keys]
        assert (found["lds_bytes"], found["stale"]) == (stated["group_segment_fixed_size"] + shared, False)
        expected = [" ".join(each.split()) for each in re.findall(r"^\t([a-z][^;\n]*)", text, re.MULTILINE)]
        assert [each["text"] for each in found["instructions"]] == expected


def test_the_spilling_matmul_leads_to_its_dot(wavelens, corpus):
    root = corpus.root / "triton-cache"
    folders = (root / f"matmul_{name}.gfx942" for name in ("good", "spill"))
    [spill] = json.loads(wavelens("check", *folders, "--select", "register-spill", "--format", "json").out)
    assert "matmul_spill" in spill["path"]
    assert "2,178" in spill["message"]
    assert spill["source"]["path"] == str(root / "k.py")
    assert "tl.dot" in (root / "k.py").read_text().split("\n")[spill["source"]["line"] - 1]
