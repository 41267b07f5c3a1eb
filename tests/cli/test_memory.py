"""`memory`, and what `explain` says of lanes."""

import json
from pathlib import Path

from tests.support.samples import EXAMPLES, line_of

PATH = EXAMPLES / "transpose.ll"
COLUMN_READ = line_of(PATH.read_text(), "%turned =")


def test_json_has_every_access_and_the_worst_first(wavelens):
    worst, *others = json.loads(wavelens("memory", PATH, "--format", "json").out)
    assert worst == {
        "function": "transpose",
        "line": COLUMN_READ,
        "kind": "load",
        "space": "lds",
        "bytes": 4,
        "machine_bytes": 4,
        "offsets": list(range(0, 4096, 128)),
        "conflict_degree": 32,
        "extra_cycles": 31,
        "cache_lines": None,
        "fewest_cache_lines": None,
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
