"""Sources, Triton's cache and the user's llc, through the server."""

import shutil
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.editor import modern_capabilities
from tests.support.raw_client import WHOLE, at, cancellation, command, raw_client, replacement
from tests.support.samples import ROW_SHARE
from tests.support.slow_llc import SlowLlc
from tests.support.waiting import wait_for

FADD = 6


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(Path(__file__).parents[1] / "editors" / "files", tmp_path / "my kernels")


def start(client, path, root=None, **settings):
    """Gives the parameters that name the file."""
    uri, root = path.as_uri(), (root or path.parent).as_uri()
    client.start(path.read_text(), modern_capabilities(), uri, rootUri=root, initializationOptions=settings)
    return {"textDocument": {"uri": uri}}


def lens_titles(client, document):
    return [each["command"]["title"] for each in client.result("textDocument/codeLens", document)]


def compilation(path):
    return command("wavelens.compileDocument", {"uri": path.as_uri()})


def saving(document):
    return {"method": "textDocument/didSave", "params": document}


def test_the_cache_gives_the_target_figures_and_code_with_no_llc(folder):
    path = folder / "cache" / "scale.llir"
    with raw_client(PATH="") as client:
        document = start(client, path, folder)
        figures, *_, summary = lens_titles(client, document)
        assert summary.startswith("gfx942, wave64")
        assert "1,024 B LDS" in figures
        assert figures.endswith("(scale.amdgcn)")

        hover = client.result("textDocument/hover", at(FADD, 12, path.as_uri()))["contents"]["value"]
        for part in ("scale.py#L2) in `doubled`, inlined at", "return x + x", "v_add_f32"):
            assert part in hover
        on_operand = client.result("textDocument/hover", at(FADD, 24, path.as_uri()))["contents"]["value"]
        assert "v_add_f32" not in on_operand

        source = client.result("wavelens/source", at(FADD, 0, path.as_uri()))
        assert (source["uri"], source["line"], source["column"]) == ((folder / "scale.py").as_uri(), 1, 11)
        isa = client.result("wavelens/isa", document)
        [row] = [each for each in isa["rows"] if "v_add_f32" in each["text"]]
        assert (isa["lineSets"][row["lineSet"]], isa["sources"][row["source"]]) == ([FADD], source)
        assert "llc" in client.ask(compilation(path))["error"]["message"]


def test_cached_code_is_stale_from_an_edit_until_it_is_undone(client, folder):
    path = folder / "cache" / "scale.llir"
    document = start(client, path)
    assert client.result("wavelens/isa", document)["isStale"] is False
    client.send(replacement(2, (0, 0), (0, 0), "\n", path.as_uri()))
    client.next("wavelens/isaChanged")
    isa = client.result("wavelens/isa", document)
    assert (isa["isStale"], isa["lineSets"]) == (True, [[]])
    assert "stale" in lens_titles(client, document)[0]
    client.send(replacement(3, (0, 0), (1, 0), "", path.as_uri()))
    client.next("wavelens/isaChanged")
    assert client.result("wavelens/isa", document)["isStale"] is False


def test_each_malformed_neighbour_gets_one_message_and_is_read_again_once_mended(client, folder):
    path = folder / "cache" / "scale.llir"
    neighbours = [path.with_suffix(suffix) for suffix in (".json", ".amdgcn")]
    for each in neighbours:
        each.rename(f"{each}.good")
        each.write_text("{")
    document = start(client, path)
    assert client.result("wavelens/isa", document) is None
    client.send(saving(document), replacement(2, (0, 0), (0, 0), "", path.as_uri()))
    for each in neighbours:
        Path(f"{each}.good").replace(each)
    wait_for(lambda: client.result("wavelens/isa", document))
    wait_for(lambda: client.result("wavelens/target", document)["cpu"] == "gfx942")
    messages = [each["message"] for each in client.sent("window/showMessage")]
    assert [sum(each.name in message for message in messages) for each in neighbours] == [1, 1]


def test_a_spill_in_the_cache_is_in_the_first_diagnostics_and_leads_to_its_source(client, corpus):
    root = corpus.root / "triton-cache"
    start(client, root / "matmul_spill.gfx942" / "matmul.llir", root)
    [spill] = [each for each in client.diagnostics() if each["code"] == "register-spill"]
    source = spill["relatedInformation"][0]
    assert source["location"]["uri"] == (root / "k.py").as_uri()
    assert "tl.dot" in source["message"]


def test_compiling_on_save_puts_the_error_on_its_line_until_an_edit(client, folder):
    path = folder / "rejected.ll"
    document = start(client, path, llc={"path": needs.program("llc-22"), "compileOnSave": True})
    before = client.diagnostics()
    client.send(saving(document))
    [error] = [each for each in client.diagnostics() if each["code"] == "compiler-error"]
    assert error["range"]["start"]["line"] == 3
    client.send(replacement(2, (6, 1), (6, 1), "\n", path.as_uri()))
    assert client.diagnostics() == before


def test_a_code_action_shows_what_a_fix_buys(client, tmp_path):
    path = tmp_path / "share.ll"
    path.write_text(ROW_SHARE)
    document = start(client, path, llc={"path": needs.program("llc-22")})
    context = {"diagnostics": [], "only": ["quickfix", "compare.wavelens"]}
    actions = client.result("textDocument/codeAction", {**document, **WHOLE, "context": context})
    offer = [each["command"] for each in actions if "fix buys" in each["title"]][-1]
    outcome = client.ask(command(offer["command"], *offer["arguments"]))["result"]
    assert "instructions" in outcome["message"]
    assert "row_share" in outcome["diff"]
    assert outcome["message"] in client.sent("window/showMessage")[0]["message"]


@pytest.mark.parametrize("ending", ["request", "progress", "command", "edit", "close", "exit", "kill"])
def test_no_llc_outlives_its_purpose(client, folder, ending):
    llc, path = SlowLlc(folder / "slow"), folder / "ballot.ll"
    document = start(client, path, llc={"path": str(llc.path), "timeoutSeconds": 1000})
    client.send({"id": 1, **compilation(path)})
    wait_for(llc.compiling)
    if ending == "progress":
        while (begun := client.receive()).get("params", {}).get("value", {}).get("title") != "Compiling":
            if begun["method"] == "window/workDoneProgress/create":
                client.send({"id": begun["id"], "result": None})
        assert begun["params"]["value"]["cancellable"]
        client.send(
            {"method": "window/workDoneProgress/cancel", "params": {"token": begun["params"]["token"]}}
        )
    elif ending == "kill":
        client.process.kill()
    else:
        messages = {
            "request": cancellation(1),
            "command": {"id": 2, **command("wavelens.cancelCompilation", {"uri": path.as_uri()})},
            "edit": replacement(2, (0, 0), (0, 0), "\n", path.as_uri()),
            "close": {"method": "textDocument/didClose", "params": document},
            "exit": {"method": "exit"},
        }
        client.send(messages[ending])
    wait_for(lambda: not llc.compiling())


def test_only_the_options_at_start_up_choose_the_program_or_compile_on_save(folder):
    theirs, path = SlowLlc(folder / "theirs"), folder / "ballot.ll"
    wishes = {"path": str(theirs.path), "compileOnSave": True}
    (folder / "wavelens.toml").write_text(f'[llc]\npath = "{theirs.path}"\ncompile-on-save = true\n')
    path.write_text(f"; RUN: {theirs.path} -mcpu=gfx942\n; wavelens: llc={theirs.path}\n{path.read_text()}")
    with raw_client(PATH="") as client:
        document = start(client, path)
        settings = {"settings": {"wavelens": {"llc": wishes}}}
        client.send({"method": "workspace/didChangeConfiguration", "params": settings}, saving(document))
        assert "wavelens.llc.path" in client.ask(compilation(path))["error"]["message"]
    assert not theirs.was_started


def test_nothing_is_compiled_in_an_untrusted_workspace(client, folder):
    llc, path = SlowLlc(folder / "slow"), folder / "tensor.ll"
    document = start(client, path, llc={"path": str(llc.path), "compileOnSave": True, "enabled": False})
    client.send(saving(document))
    assert "untrusted" in client.ask(compilation(path))["error"]["message"]
    assert (
        "untrusted"
        in client.ask(command("wavelens.compareFix", {"uri": path.as_uri(), **at(1, 4)}))["error"]["message"]
    )
    actions = client.result("textDocument/codeAction", {**document, **WHOLE, "context": {"diagnostics": []}})
    assert actions
    # Running both versions of a fix starts no program, so that is still offered.
    assert {each["command"]["command"] for each in actions if "command" in each} <= {
        "wavelens.compareByRunning"
    }
    assert not llc.was_started
