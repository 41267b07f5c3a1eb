"""The lane map's data: without a run, after one, and for a race."""

import numpy as np
import pytest

from tests.analysis.memory.kernels import kernel
from tests.support.engine import analyzer_of
from tests.support.samples import EXAMPLES, line_of
from wavelens.engine.execution import execute
from wavelens.engine.steps import finish
from wavelens.ide.lanes.lane_map import lane_map_at
from wavelens.ide.lanes.race_map import race_map_among
from wavelens.ide.lanes.run_map import lane_map_in_run
from wavelens.ide.lanes.texts import access_hover
from wavelens.ide.run.values import instruction_on
from wavelens.machine.requests import Request


def index_of(text, needle):
    return line_of(text, needle) - 1


def test_an_offset_shows_a_run_time_stride():
    text = kernel(
        "%row = and i32 %id, 31; %column = lshr i32 %id, 5; %start = mul i32 %row, %n;"
        "%at = add i32 %start, %column; %p = getelementptr i32, ptr addrspace(1) %g, i32 %at;"
        "store i32 0, ptr addrspace(1) %p"
    )
    found = lane_map_at(analyzer_of(text, mcpu="gfx942"), index_of(text, "store"))
    assert [found.cells[lane].offset_text for lane in (0, 1, 2, 32, 33)] == [
        "0",
        "4 * %n",
        "8 * %n",
        "4",
        "4 * %n + 4",
    ]


GATHER = kernel(
    "br label %top; top:; br label %loop; loop:; %step = phi i32 [ 1, %top ], [ %next, %loop ];"
    "%own = getelementptr i32, ptr addrspace(1) %g, i32 %id; %index = load i32, ptr addrspace(1) %own;"
    "%at = mul i32 %index, %step; %p = getelementptr i32, ptr addrspace(3) @lds, i32 %at;"
    "store i32 0, ptr addrspace(3) %p; %next = shl i32 %step, 1; %more = icmp ult i32 %next, %n;"
    "br i1 %more, label %loop, label %done; done:"
)
STORE = index_of(GATHER, "store")


@pytest.fixture(scope="module")
def execution():
    analyzer = analyzer_of(GATHER, mcpu="gfx942")
    request = Request((("g", np.arange(128, dtype=np.int32)), ("n", 8)), shape=(128, 1, 1))
    return finish(execute(analyzer, analyzer.facts_at(STORE), request, watch=lambda _: True))


@pytest.mark.parametrize(
    ("wave", "pass_number", "second_lane", "summary"),
    [
        (0, 0, "@lds+4", "No bank conflict"),
        (0, 2, "@lds+16", "A 4-way bank conflict:"),
        (1, 1, "@lds+520", "A 2-way bank conflict in wave 1"),
    ],
)
def test_after_a_run_it_has_the_addresses_of_one_wave_and_pass(
    execution, wave, pass_number, second_lane, summary
):
    found = lane_map_in_run(execution, STORE, wave, pass_number)
    assert (found.cells[1].offset_text, found.summary.startswith(summary)) == (second_lane, True)


def test_a_run_has_no_map_where_nothing_touched_memory(execution):
    for line, wave, pass_number in [(STORE, 2, 0), (STORE, 0, 3), (STORE - 1, 0, 0), (0, 0, 0)]:
        assert lane_map_in_run(execution, line, wave, pass_number) is None


def test_after_a_run_the_hover_has_all_passes(execution):
    store = instruction_on(execution, STORE)
    assert "depends on loaded data" in access_hover(execution.facts, store)
    hover = access_hover(execution.costs[0], store)
    # In each of two waves, the passes cost 0, 2 and 6 extra cycles.
    assert ("4-way" in hover, "16 extra cycles in 6 executions" in hover) == (True, True)


RACE = (EXAMPLES / "race.ll").read_text()


def test_a_race_shows_both_accesses_from_either_line():
    results = analyzer_of(RACE).results()
    store, load = index_of(RACE, "store float %own"), index_of(RACE, "%other =")
    found = race_map_among(results, load)
    assert found == race_map_among(results, store)
    assert [each.split(":")[0] for each in found.group_titles] == [f"Line {store + 1}", f"Line {load + 1}"]
    first, second = (
        {each.lane: each.columns for each in found.cells if each.group == side} for side in (0, 1)
    )
    assert all(first[lane] == second[63 - lane] for lane in range(64))
    assert race_map_among(results, load - 1) is None


def test_a_race_marks_only_the_overlap():
    text = RACE.replace("sub i32 255, %id", "add i32 %id, 2").replace("[256 x", "[258 x")
    found = race_map_among(analyzer_of(text, "lds-race").results(), index_of(text, "%other ="))
    racing = [[each.lane for each in found.cells if each.group == side and each.clashes] for side in (0, 1)]
    assert racing == [[0, 1], [62, 63]]
    first = int(found.column_labels[found.contested[0]])
    assert (len(found.contested), f"bytes {first}-{first + 7}," in found.summary) == (2, True)
    assert [row.count("#") for row in found.text.split("\n") if set(row) <= set(" .o#")] == [2, 2]
