"""Python and HIP files in the server."""

import pytest

from tests.support import needs
from tests.support.builds import SOURCE, write_build, write_source
from tests.support.raw_client import at, command, raw_client, replacement

CAPABILITIES = {
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "publishDiagnostics": {"relatedInformation": True},
    }
}
HIP = """#define __global__ __attribute__((global))
__global__ void gather(float *to, float *from) {
  to[__builtin_amdgcn_workitem_id_x()] = from[__builtin_amdgcn_workitem_id_x() * STRIDE];
}
"""


@pytest.fixture
def client(tmp_path):
    folders = {"TRITON_CACHE_DIR": "cache", "TRITON_DUMP_DIR": "dump", "TORCHINDUCTOR_CACHE_DIR": "inductor"}
    folders["XDG_CACHE_HOME"] = "own"
    with raw_client(**{name: str(tmp_path / folder) for name, folder in folders.items()}) as client:
        yield client
        assert client.log == ""


def start(client, path, **options):
    client.result("initialize", {"capabilities": CAPABILITIES, "initializationOptions": options})
    return open_file(client, path)


def open_file(client, path):
    item = {"uri": path.as_uri(), "languageId": "python", "version": 1, "text": path.read_text()}
    client.send({"method": "textDocument/didOpen", "params": {"textDocument": item}})
    return path.as_uri()


def lenses(client, uri):
    found = client.result("textDocument/codeLens", {"textDocument": {"uri": uri}})
    return found and [(each["range"]["start"]["line"], each["command"]["title"]) for each in found]


def until(client, condition):
    while not condition(diagnostics := client.diagnostics()):
        pass
    return diagnostics


def test_a_build_shows_up_by_itself_and_goes_with_an_edit_to_its_kernel(client, tmp_path):
    source = write_source(tmp_path / "k.py")
    plain = write_source(tmp_path / "plain.py", "def f(:\n")
    uri = start(client, source)
    assert lenses(client, uri) == [(4, "no build for an AMD GPU · run it to build it")]
    assert lenses(client, open_file(client, plain)) is None

    ir = write_build(tmp_path / "cache/A", source)
    [found] = client.diagnostics()
    assert (found["code"], found["range"]["start"]) == ("uncoalesced-access", {"line": 7, "character": 8})
    assert found["relatedInformation"][-1]["location"]["uri"] == ir.as_uri()
    assert lenses(client, uri)[0] == (5, "8 VGPRs · no spills · 0 B LDS · occupancy 8")
    hover = client.result("textDocument/hover", at(7, 10, uri))["contents"]["value"]
    assert "64 cache lines" in hover
    assert "1 `global_load_dword`" in hover
    assert f"{ir.as_uri()}#L7" in hover
    assert client.result("textDocument/hover", at(11, 0, uri)) is None
    assert client.result("textDocument/completion", at(7, 10, uri)) is None
    assert client.result("wavelens/irOfLine", at(7, 0, uri)) == {
        "uri": ir.as_uri(),
        "line": 6,
        "hasAccess": True,
    }

    client.send(replacement(2, (11, 0), (11, 0), "unfinished(", uri))
    until(client, lambda found: len(found) == 1)
    client.send(replacement(3, (6, 21), (6, 23), "32", uri))
    until(client, lambda found: found == [])
    assert lenses(client, uri) == [(5, "changed since its last build · run it to build it")]
    client.send(replacement(4, (0, 0), (99, 0), SOURCE, uri))
    until(client, lambda found: len(found) == 1)
    client.send({"method": "textDocument/didClose", "params": {"textDocument": {"uri": uri}}})
    until(client, lambda found: found == [])
    assert {each["uri"] for each in client.sent("textDocument/publishDiagnostics")} == {uri}


def test_builds_are_listed_picked_and_compared(client, tmp_path):
    source = write_source(tmp_path / "k.py")
    slow = write_build(tmp_path / "elsewhere/A", source, num_warps=2, age=60)
    fast = write_build(tmp_path / "elsewhere/B", source, stride=1, vgprs=128)
    write_build(tmp_path / "elsewhere/C", source).with_suffix(".amdgcn").unlink()
    uri = start(client, source, builds=[str(tmp_path / "elsewhere")])
    [found] = client.diagnostics()
    assert found["message"].endswith("[1 of 2 builds: gfx942 num_warps=2]")
    figures, about, skipped = (title for _, title in lenses(client, uri))
    assert figures.startswith("128 VGPRs")
    assert about.startswith("gfx942 num_warps=1 · newest of 2 builds")
    assert skipped.startswith("skipped 1 build whose files are missing")

    builds = client.result("wavelens/builds", at(7, 0, uri))
    assert [each["uri"] for each in builds] == [fast.as_uri(), slow.as_uri()]
    client.ask(command("wavelens.setBuild", {"uri": uri, "build": fast.as_uri()}))
    until(client, lambda found: found == [])
    assert "picked from 2 builds" in lenses(client, uri)[1][1]
    assert "error" in client.ask(command("wavelens.setBuild", {"uri": uri, "build": "file:///other.llir"}))

    rows = client.result("wavelens/kernels", at(0, 0, uri))["rows"]
    assert [(each["vgprs"], each["occupancy"]) for each in rows] == [(128, 4), (8, 8)]
    compared = client.result("wavelens/compareBuilds", at(0, 0, uri) | {"builds": rows})
    [load] = (each for each in compared["lines"] if each["line"] == 7)
    assert load["text"] == "x = tl.load(X + i * STRIDE)"
    assert [each["vector"] for each in load["mixes"]] == [0, 1]
    assert "2 cache lines" in load["accesses"][0][0]
    assert "64 cache lines" in load["accesses"][1][0]


def test_the_lens_says_how_many_of_very_many_builds_were_checked(client, tmp_path):
    source = write_source(tmp_path / "k.py")
    for number in range(18):
        write_build(tmp_path / f"cache/{number}", source, waves_per_eu=number)
    uri = start(client, source)
    assert "newest of 18 builds, 16 checked" in lenses(client, uri)[1][1]
    until(client, lambda found: found[0]["message"].endswith("[all 16 builds]"))


def test_hip_is_compiled_on_request_with_the_flags_of_the_start(client, tmp_path):
    source = write_source(tmp_path / "src/k.hip", HIP)
    uri = start(client, source, clang={"path": needs.program("clang-22"), "flags": ["-DSTRIDE=1024"]})
    settings = {"wavelens": {"clang": {"flags": ["-DSTRIDE=1"]}}}
    client.send({"method": "workspace/didChangeConfiguration", "params": {"settings": settings}})
    assert lenses(client, uri) == [(0, "no build for an AMD GPU · Compile")]
    assert (
        "gfx942" in client.ask(command("wavelens.compileSourceFile", {"uri": uri}))["error"]["data"]["gpus"]
    )
    assert client.ask(command("wavelens.compileSourceFile", {"uri": uri, "mcpu": "gfx942"}))["result"] is None
    [found] = client.diagnostics()
    assert (found["code"], found["range"]["start"]["line"]) == ("uncoalesced-access", 2)
    assert "VGPRs" in lenses(client, uri)[0][1]


def test_nothing_is_compiled_in_an_untrusted_workspace(client, tmp_path):
    uri = start(client, write_source(tmp_path / "k.hip", HIP), llc={"enabled": False})
    refused = client.ask(command("wavelens.compileSourceFile", {"uri": uri, "mcpu": "gfx942"}))
    assert "untrusted" in refused["error"]["message"]
