"""`memory`, and what `explain` says of lanes."""

import json
from hashlib import md5
from pathlib import Path

import numpy as np
import pytest

from tests.support.samples import EXAMPLES, line_of

PATH = EXAMPLES / "transpose.ll"
COLUMN_READ = line_of(PATH.read_text(), "%turned =")


def test_json_has_every_access_and_the_worst_first(wavelens):
    worst, *others = json.loads(wavelens("memory", PATH, "--format", "json").out)
    assert worst == {
        "function": "transpose",
        "line": COLUMN_READ,
        "source": None,
        "kind": "load",
        "space": "lds",
        "bytes": 4,
        "machine_bytes": 4,
        "offsets": list(range(0, 4096, 128)),
        "conflict_degree": 32,
        "conflict_degree_range": [32, 32],
        "extra_cycles": 31,
        "cache_lines": None,
        "fewest_cache_lines": None,
        "run": None,
        "assumptions": [],
        "unknown_because": None,
    }
    figures = [(each["space"], each["conflict_degree"], each["cache_lines"]) for each in others]
    assert figures == [("global", None, 1), ("lds", 1, None), ("global", None, 1)]


def test_text_is_a_table(wavelens):
    first = wavelens("memory", PATH).out.splitlines()[1]
    assert (first.split()[0], first.endswith("32-way bank conflict")) == (str(COLUMN_READ), True)


def test_the_flag_gives_the_shape_where_the_ir_does_not(wavelens):
    Path("a.ll").write_text(PATH.read_text().replace("!reqd_work_group_size !0", ""))
    worst = json.loads(wavelens("memory", "a.ll", "--format=json", "--workgroup-size=8,32").out)[0]
    assert (worst["conflict_degree"], worst["offsets"][8]) == (8, 4)
    assert wavelens("memory", "a.ll", "--workgroup-size=8,0").status == 2


def test_a_syntax_error_is_named(wavelens):
    Path("a.ll").write_text(PATH.read_text().replace("store float %value,", "store float %value"))
    ran = wavelens("memory", "a.ll")
    assert (ran.status, "left out" in ran.err, "32-way" in ran.out) == (1, True, True)


def test_explain_shows_the_lanes_and_their_banks(wavelens):
    assert (
        "Lanes: 128 x lane + a uniform base: 0, 128, 256"
        in wavelens("explain", f"{PATH}:{COLUMN_READ - 1}").out
    )
    assert f"lanes 0-31  #{'.' * 31}  32-way" in wavelens("explain", f"{PATH}:{COLUMN_READ}").out


SOURCE = "void k(int *g) {\n  for (int i = 0; i < 3; i++) g[id + 64 * i] = 0;\n  g[32 * id] = 1;\n}\n"
UNROLLED = f"""define amdgpu_kernel void @k(ptr addrspace(1) %g) "target-cpu"="gfx942" !dbg !1 {{
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %p = getelementptr i32, ptr addrspace(1) %g, i32 %id
  %q = getelementptr i32, ptr addrspace(1) %p, i32 64
  %r = getelementptr i32, ptr addrspace(1) %p, i32 128
  %s = getelementptr [32 x i32], ptr addrspace(1) %g, i32 %id
  store i32 0, ptr addrspace(1) %p, !dbg !2
  store i32 0, ptr addrspace(1) %q, !dbg !2
  store i32 0, ptr addrspace(1) %r, !dbg !2
  store i32 1, ptr addrspace(1) %s, !dbg !3
  ret void
}}
!0 = !DIFile(filename: "k.hip", checksumkind: CSK_MD5, checksum: "{md5(SOURCE.encode()).hexdigest()}")
!1 = distinct !DISubprogram(name: "k", file: !0, line: 1)
!2 = !DILocation(line: 2, column: 31, scope: !1)
!3 = !DILocation(line: 3, column: 3, scope: !1)
"""


def test_unrolled_copies_are_one_row_with_their_source_line(wavelens):
    Path("k.hip").write_text(SOURCE)
    Path("k.ll").write_text(UNROLLED)
    assert wavelens("memory", "k.ll").out.splitlines()[:5] == [
        "line  source   copies  access                            cost per wave",
        "  10  k.hip:3          Global store of 4 bytes per lane  64 cache lines for 2",
        "      | g[32 * id] = 1;",
        "   7  k.hip:2       3  Global store of 4 bytes per lane  2 cache lines",
        "      | for (int i = 0; i < 3; i++) g[id + 64 * i] = 0;",
    ]
    listed = json.loads(wavelens("memory", "k.ll", "--format=json").out)
    assert [each["source"]["line"] for each in listed] == [3, 2, 2, 2]


GATHER = """define amdgpu_kernel void @k(ptr addrspace(1) %index, ptr %data, i32 %stride, i1 %more) #0 {
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %own = getelementptr i32, ptr addrspace(1) %index, i32 %id
  %at = load i32, ptr addrspace(1) %own
  %p = getelementptr i32, ptr %data, i32 %at
  %x = load i32, ptr %p
  br i1 %more, label %write, label %done
write:
  %row = mul i32 %id, %stride
  %q = getelementptr i32, ptr %data, i32 %row
  store i32 %x, ptr %q
  br label %done
done:
  ret void
}
attributes #0 = { "target-cpu"="gfx942" }
"""
LAUNCH = ["--workgroup-size=64", "--arg=index=index.npy", "--arg=data=buffer:1MiB"]


@pytest.fixture
def index():
    indices = np.random.default_rng(0).integers(0, 1024, 64, dtype=np.int32)
    np.save("index.npy", indices)
    Path("k.ll").write_text(GATHER)
    return indices


def by_line(ran):
    return {each["line"]: each for each in json.loads(ran.out)}


@pytest.mark.parametrize(("stride", "lines"), [(1, 2), (4, 8), (100, 64)])
def test_with_arguments_the_figures_are_the_run_s(wavelens, index, stride, lines):
    assert by_line(wavelens("memory", "k.ll", "--format=json"))[6]["cache_lines"] is None
    flags = [*LAUNCH, f"--arg=stride={stride}", "--arg=more=1", "--grid=3"]
    rows = by_line(wavelens("memory", "k.ll", "--format=json", *flags))
    gathered = len(set(index * 4 // 128))
    assert (rows[6]["cache_lines"], rows[6]["offsets"]) == (gathered, ((index - index[0]) * 4).tolist())
    assert rows[11]["run"] == {
        "executions": 3,
        "extra_cycles": None,
        "cache_lines": 3 * lines,
        "fewest_cache_lines": 3 * 2,
    }
    reported = [each["line"] for each in json.loads(wavelens("run", "k.ll", "--format=json", *flags).out)]
    assert reported == ([6, 11] if lines >= 8 else [6])


def test_a_run_says_what_it_guessed_and_what_never_ran(wavelens, index):
    out = wavelens("memory", "k.ll", *LAUNCH, "--arg=more=0").out
    assert ("Guessed `%stride`" in out, "not run" in out, "Ran `@k`: 1 work-group" in out) == (True,) * 3


def test_the_function_s_comment_gives_the_arguments_too(wavelens, index):
    comment = "; wavelens: arg.index=index.npy arg.data=buffer:1MiB arg.stride=4 arg.more=1 run-shape=64\n"
    Path("k.ll").write_text(comment + GATHER)
    assert by_line(wavelens("memory", "k.ll", "--format=json"))[12]["cache_lines"] == 8


def test_a_run_that_stops_early_is_an_error(wavelens, index):
    Path("k.ll").write_text(
        GATHER.replace("  %row =", "  call void @unknown()\n  %row =") + "declare void @unknown()"
    )
    ran = wavelens("memory", "k.ll", *LAUNCH, "--arg=stride=1", "--arg=more=1")
    assert (ran.status, "The figures end there" in ran.err or ran.err) == (2, True)
