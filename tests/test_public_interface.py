"""What earlier releases made public still works. These lists may grow, but never shrink."""

import json
import re
from pathlib import Path

import pytest
from lsprotocol import types as lsp

from tests.cli.conftest import wavelens  # noqa: F401
from tests.lsp.conftest import connection, editor  # noqa: F401
from tests.support.samples import ROOT

RULES = """
    absent-implicit-arguments address-space-of-null alloca-address-space already-structurized
    asm-constraint-mismatch asm-exceeds-registers atomic-cas-loop barrier-without-fence branch-to-entry
    buffer-unused-elements call-to-entry-point calling-convention-mismatch compiler-error
    conflicting-attributes conflicting-target-id constant-ballot constant-bit-field constant-math
    constant-wave-compare constant-wave-reduce constant-wqm-vote cosine-sign disabled-export-source
    divergent-asm-operand divergent-barrier divergent-scalar-operand fixed-shuffle-pattern flat-pointer
    fmed3-operand-order foreign-intrinsic function-removed generic-equivalent hidden-uniform
    hoistable-lane-read illegal-address-space-cast image-a16-address image-d16-pkrtz image-d16-result
    image-g16-gradients image-unused-components image-zero-bias image-zero-lod image-zero-mip
    image-zero-offset image-zero-slice impossible-tail-call initializer-mismatch invalid-asm-operand
    invalid-chain-call invalid-comment invalid-entry-signature invalid-named-register kill-of-no-lane
    known-wave-size lds-bank-conflict lds-initializer lds-over-limit legacy-waitcnt malformed-attribute
    matrix-format-mismatch matrix-operand-width mbcnt-hi-in-wave32 misnumbered-value misplaced-phi
    missing-convergent missing-terminator module-excerpt narrow-accesses narrow-ballot
    needless-legacy-multiply needs-library-call nested-wave-compare non-constant-immediate
    outdated-intrinsic packing-of-halves phi-mismatch reciprocal-of-sqrt redefined-local redefined-symbol
    reducible-fmed3 redundant-readfirstlane register-spill reserved-tensor-group scratch-array
    sine-of-negation spin-lock-in-wave stack-over-limit stale-attribute store-default-components
    stray-double syntax-error tensor-short-form too-many-shader-registers trig-preop-sign type-mismatch
    unanalysed-text unavailable-dpp-control unavailable-image-mode unavailable-immediate
    unavailable-intrinsic unavailable-overload uncoalesced-access undeclared-intrinsic undefined-local
    undefined-operand undefined-symbol undominated-use uniform-ballot uniform-bpermute uniform-lane-read
    uniform-readfirstlane uniform-shuffle-index unknown-gpu unknown-intrinsic unknown-sync-scope
    unreadable-syntax unsupported-access unsupported-convention unsupported-global unsupported-operation
    unsupported-tensor-form unusable-variable unused-lane-index-bits unused-message-m0 unused-old-value
    unused-readfirstlane-elements waterfall-loop wave-compare-operand-order wave-compare-with-true
    wide-ballot wide-division widened-fmed3 work-group-size-conflict wrong-signature
"""
HINTS = ("enabled", "sources", "branches", "loopExits", "immediates", "floats", "allValues")
SETTINGS = {
    "mcpu": "gfx1100",
    "waveSize": 64,
    "llvmVersion": 22,
    "select": ["all"],
    "extendSelect": ["uniform-lane-read"],
    "ignore": ["known-wave-size"],
    "unsafeFixes": True,
}
TARGET_FLAGS = ("--mcpu", "gfx1100", "--wave-size", "64", "--llvm-version", "22")
POSITIONS = {"line", "column", "end_line", "end_column"}
KERNEL = """define amdgpu_ps i32 @f(i32 inreg %u, i32 %v) {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)
  %n = call i32 @llvm.amdgcn.wavefrontsize()
  br label %loop
loop:
  %i = phi i32 [ %r, %0 ], [ %next, %loop ]
  %next = add i32 %i, %n
  %done = icmp ugt i32 %next, %v
  br i1 %done, label %end, label %loop
end:
  %last = call i32 @llvm.amdgcn.readlane.i32(i32 %v, i32 %next)
  ret i32 %last
}
"""


@pytest.fixture
def run(wavelens):  # noqa: F811
    Path("a.ll").write_text(KERNEL)
    return wavelens


def rules_found(run, *flags):
    ran = run("check", "a.ll", "--format", "json", *flags)
    assert ran.err == ""
    return {each["rule"] for each in json.loads(ran.out)}


def test_rule_names(run):
    assert {line.split()[0] for line in run("rule").out.splitlines()} >= set(RULES.split())
    assert "uniform-lane-read" in rules_found(run, "--select", ",".join(RULES.split()))


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("check", 1),
        ("check a.ll --fail-on error --format text", 0),
        ("check . --fail-on warning --format sarif", 1),
        ("check --fail-on info --format github", 1),
        ("check --select uniform-lane-read --fix --unsafe-fixes --fail-on info", 0),
        ("check --select all --extend-select known-wave-size --ignore divergent-scalar-operand --diff", 0),
        ("check gone.ll", 2),
        ("uniformity a.ll --format text --function f", 0),
        ("uniformity a.ll --format dot", 0),
        ("explain a.ll:2", 0),
    ],
)
def test_commands_flags_and_exit_statuses(run, command, status):
    ran = run(*command.split(), *TARGET_FLAGS)
    assert (ran.status, bool(ran.out)) == (status, status < 2)


@pytest.mark.parametrize("command", ["--version", "rule uniform-lane-read", "serve --stdio --help"])
def test_commands_that_read_no_ir(run, command):
    assert run(*command.split()).status == 0


def test_json_keys(run):
    found = json.loads(run("check", "--format", "json", *TARGET_FLAGS).out)
    for finding in found:
        assert finding.keys() >= {
            "path",
            *POSITIONS,
            "function",
            "rule",
            "severity",
            "message",
            "fix",
            "notes",
        }
    assert found[0]["fix"].keys() >= {"title", "safe"}
    assert found[-1]["notes"][0].keys() >= {*POSITIONS, "message"}
    [function] = json.loads(run("uniformity", "a.ll", "--format", "json", *TARGET_FLAGS).out)
    expected = {
        "function": "f",
        "divergent": ["%v", "%done"],
        "divergent_branches": ["%loop"],
        "divergent_uses": [{"value": "%next", "line": 11}],
        "mcpu": "gfx1100",
        "wave_size": 64,
    }
    assert {key: function[key] for key in expected} == expected


def test_the_settings_file(run):
    def kebab(key):
        return re.sub("[A-Z]", lambda capital: f"-{capital[0].lower()}", key)

    entries = [f"{kebab(key)} = {json.dumps(value)}" for key, value in SETTINGS.items()]
    Path("wavelens.toml").write_text(
        "\n".join((*entries, "[hints]", *(f"{kebab(key)} = true" for key in HINTS)))
    )
    assert rules_found(run) & {"uniform-lane-read", "known-wave-size"} == {"uniform-lane-read"}
    assert "gfx1100, wave64" in run("uniformity", "a.ll").out


def test_comments(run):
    top = "; wavelens: mcpu=gfx1100 wave-size=64 llvm-version=22 -- a remark\n"
    Path("a.ll").write_text(top + KERNEL)
    assert "gfx1100, wave64" in run("uniformity", "a.ll").out
    named = {"uniform-lane-read", "known-wave-size", "divergent-scalar-operand"}
    assert rules_found(run) >= named
    text = KERNEL.replace("i32 0)", "i32 0) ; wavelens: ignore=uniform-lane-read")
    text = text.replace("  %n =", "  ; wavelens: ignore=known-wave-size\n  %n =")
    Path("a.ll").write_text(f"{top}; wavelens: ignore-file=divergent-scalar-operand\n{text}")
    assert rules_found(run).isdisjoint(named)


async def test_the_servers_settings_commands_requests_and_action_kinds(editor):  # noqa: F811
    started = await editor.start(
        settings=SETTINGS | {"hints": dict.fromkeys(HINTS, True), "server": {}, "trace": {}}
    )
    assert set(started.capabilities.code_action_provider.code_action_kinds) >= {
        "quickfix",
        "source.fixAll.wavelens",
        "source.renumber.wavelens",
    }
    await editor.open(KERNEL)
    client, place = (
        editor.client,
        {"textDocument": {"uri": editor.uri}, "position": {"line": 0, "character": 0}},
    )
    target = await client.protocol.send_request_async("wavelens/target", place)
    assert (target.cpu, target.waveSize, target.isAmdgpu, target.isChosen) == ("gfx1100", 64, True, False)
    assert {*target._fields} >= {"label", "provenance", "runLineCpus", "processors"}
    assert {*target.processors[0]._fields} >= {"name", "waveSizes"}
    choice = {"uri": editor.uri, "mcpu": "gfx942", "waveSize": 64}
    await client.workspace_execute_command_async(lsp.ExecuteCommandParams("wavelens.setTarget", [choice]))
    graph = await client.protocol.send_request_async("wavelens/graph", place)
    assert (graph.function, graph.target, graph.range.start.line) == ("f", "gfx942, wave64", 0)
    assert {*graph.blocks[0]._fields} >= {"name", "range", "instructions", "divergentValues", "terminator"}
    assert {*graph.blocks[0]._fields} >= {"isDivergentBranch", "isJoin", "isReachable", "loop"}
    assert {*graph.edges[0]._fields} >= {"to", "label", "isDivergent", "isBack"}
    assert graph.edges[0][:2] == (0, 1)  # The client renames `from`, which is a keyword.
    assert {*graph.loops[0]._fields} >= {"header", "parent", "hasDivergentExit", "isIrreducible"}
    await client.workspace_execute_command_async(
        lsp.ExecuteCommandParams("wavelens.applyAllFixes", [editor.uri])
    )
    await editor.until(lambda: client.applied)
    assert client.messages == []


def test_the_editors_commands_and_settings():
    contributes = json.loads((ROOT / "editors/vscode/package.json").read_text())["contributes"]
    commands = ("fixAll", "pickTarget", "toggleHints", "showGraph", "restart", "showLog")
    assert {each["command"] for each in contributes["commands"]} >= {f"wavelens.{each}" for each in commands}
    sections = contributes["configuration"]
    declared = {
        key for each in ([sections] if isinstance(sections, dict) else sections) for key in each["properties"]
    }
    keys = (*SETTINGS, *(f"hints.{each}" for each in HINTS), "server.path", "server.python", "trace.server")
    assert declared >= {f"wavelens.{key}" for key in keys}
