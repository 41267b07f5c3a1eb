"""Running a function through the server: what the run shows, how it ends, and what it may read."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.editor import modern_capabilities
from tests.support.raw_client import WHOLE, at, cancellation, command, replacement
from tests.support.waiting import wait_for

ROOT = Path(__file__).parents[2]
SUMS = (ROOT / "tests" / "editors" / "files" / "sums.ll").read_text()
ENDLESS = "arg.data=buffer:20GB arg.rows=2000000000 arg.stride=0"
CANCELLED, CONTENT_MODIFIED = -32800, -32801


class Session:
    """A file in the folder `kernels` of a workspace."""

    def __init__(self, client, root, text):
        self.client, self.lines = client, text.splitlines()
        self.uri = (root / "kernels" / "k.ll").as_uri()
        self.document = {"textDocument": {"uri": self.uri}}
        capabilities = modern_capabilities()
        capabilities["workspace"]["codeLens"] = {"refreshSupport": True}
        client.start(text, capabilities, self.uri, rootUri=root.as_uri())
        self.running = command("wavelens.runFunction", {"uri": self.uri})

    def at(self, text):
        line = next(number for number, each in enumerate(self.lines) if text in each)
        return at(line, self.lines[line].index(text) + 1, self.uri)

    def run(self):
        return self.client.ask(self.running)

    def choose(self, **choice):
        return self.client.ask(command("wavelens.chooseWave", {"uri": self.uri, **choice}))

    def lane_map(self, text):
        return self.client.result("wavelens/laneMap", self.at(text))

    def hover(self, text):
        return self.client.result("textDocument/hover", self.at(text))["contents"]["value"]

    def lenses(self):
        return [
            each["command"]["title"] for each in self.client.result("textDocument/codeLens", self.document)
        ]

    def hints(self):
        hints = self.client.result("textDocument/inlayHint", self.document | WHOLE)
        return {self.lines[each["position"]["line"]].strip(): each["label"] for each in hints}


@pytest.fixture
def start(client, tmp_path):
    root = tmp_path / "workspace"
    (root / "kernels").mkdir(parents=True)
    np.save(root / "counting.npy", np.arange(128 * 64, dtype=np.int32))

    def start(launch, text=SUMS):
        return Session(
            client, root, text.replace("define", f"; wavelens: {launch}\ndefine") if launch else text
        )

    return start


def test_a_run_shows_each_lanes_values_addresses_and_costs_until_the_next_edit(start):
    session = start("arg.data=../counting.npy arg.rows=3 arg.stride=64")
    assert session.run()["result"]["hasFailed"] is False
    assert session.lenses()[1].startswith("ran 1 work-group, ")
    hints = session.hints()
    assert "64" in hints["%term = load i32, ptr addrspace(1) %element"]
    assert hints["loop:"] == "ran 3× per wave, 100% of lanes"
    assert hints["keep:"] == "ran 1× in 2 waves, 25% of lanes"

    session.choose(wave=1, **{"pass": 2})
    load = session.lane_map("%term =")
    assert load["run"]["values"] == [str(64 * item + 2) for item in range(64, 128)]
    assert load["cells"][1]["offsetText"].endswith(f"+{4 * (64 * 65 + 2)}")
    assert load["columnCount"] == 64
    assert "wave 1, pass 3 of 3" in session.hover("%total =")
    assert session.lane_map("%total =")["run"]["values"][5] == str(3 * 64 * 69 + 3)
    # Wave 1 never gets to the store, so wave 0 is shown.
    assert session.lane_map("store")["run"]["active"] == [lane < 16 for lane in range(64)]
    # An operand has the values of the line that made it.
    assert "%start:" in session.hover("%start, %row")
    assert "no wave 2" in session.choose(wave=2)["error"]["message"]

    session.client.send(replacement(2, (0, 0), (0, 0), " ", session.uri))
    assert "loop:" not in session.hints()
    assert "In the run" not in session.hover("%total =")
    assert "Run the function first" in session.choose(wave=0)["error"]["message"]


def test_what_a_run_finds_is_a_diagnostic(start):
    session = start("arg.data=buffer:64 arg.rows=1 arg.stride=1")
    session.run()

    def overruns():
        session.lenses()
        latest = session.client.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]
        return [each for each in latest if each["code"] == "out-of-bounds"]

    assert "%term = load" in session.lines[wait_for(overruns)[0]["range"]["start"]["line"]]


@pytest.mark.parametrize("name", ["../../outside.npy", "link.npy"])
def test_an_array_must_lie_in_the_workspace(start, tmp_path, name):
    shutil.copy(tmp_path / "workspace" / "counting.npy", tmp_path / "outside.npy")
    (tmp_path / "workspace" / "kernels" / "link.npy").symlink_to(tmp_path / "outside.npy")
    session = start(f"arg.data={name}")
    assert "must lie in the workspace" in session.run()["error"]["message"]
    assert session.lenses()[0] == "Run"


def test_a_run_gives_way_to_a_hover_and_ends_on_request_or_on_an_edit(start):
    session = start(ENDLESS)
    client = session.client
    stop = {"id": "stop", **command("wavelens.stopRun", {"uri": session.uri})}
    edit = replacement(2, (0, 0), (0, 0), " ", session.uri)
    for ending, code in ((stop, CANCELLED), (cancellation("run"), CANCELLED), (edit, CONTENT_MODIFIED)):
        client.send({"id": "run", **session.running})
        client.next("window/workDoneProgress/create")
        assert "Divergent" in session.hover("%total =")
        assert session.lenses()[:2] == ["Stop", "running"]
        client.send(ending)
        while (reply := client.reply())["id"] != "run":
            assert reply["result"] is True
        assert reply["error"]["code"] == code
        assert session.lenses()[0] == "Run"


def test_the_lens_says_what_was_covered_and_the_map_has_both_sides_of_a_race(start):
    session = start(None, (ROOT / "examples" / "race.ll").read_text())
    session.client.next("workspace/codeLens/refresh")
    assert session.lenses()[1].endswith("1 of 1 block")
    race = session.lane_map("%other = load")
    assert race == session.lane_map("store float %own") | {"line": race["line"]}
    assert sorted(title.split()[-1] for title in race["groupTitles"]) == ["reads", "writes"]
    assert len(race["contested"]) == 64
