"""The cases on what llc rejects or miscompiles give the results that their headers state."""

import pytest

from tests.support.paragraphs import llc
from wavelens.ide.immediates import decoded_immediates
from wavelens.rules.rule import Severity

EXPECTED = {
    "rejected/alloca-addrspace0": ("alloca-address-space", "addrspace(5)"),
    "rejected/already-structurized": ("already-structurized", "llc inserts"),
    "rejected/asm-odd-sgpr-pair": (
        "invalid-asm-operand",
        "64-bit scalar register pair must start at an even",
    ),
    "rejected/buffer-atomic-bf16": ("unavailable-overload", "this form is for gfx950"),
    "rejected/call-to-kernel": ("call-to-entry-point", "a kernel cannot be called"),
    "rejected/foreign-syncscope": ("unknown-sync-scope", 'it is called `"agent"`'),
    "rejected/lds-initializer": ("lds-initializer", "other than `poison` or `undef`"),
    "rejected/lds-over-limit": ("lds-over-limit", "`@f` uses 80000 bytes of LDS, and gfx1100 has 65536"),
    "rejected/noinline-alwaysinline": ("conflicting-attributes", "conflict"),
    "rejected/pow-f64": ("needs-library-call", "cannot lower `llvm.pow` on `double`"),
    "rejected/shader-on-hsa": ("unsupported-convention", "`amdhsa` triple"),
    "rejected/wmma-gfx11-shape-on-gfx12": (
        "unavailable-overload",
        "`<8 x half>` for A and B; this form is for gfx1100",
    ),
    "rejected/wmma-wave64-shape-in-wave32": ("unavailable-overload", "wave64 form"),
    "silent-miscompile/barrier-without-fence": ("barrier-without-fence", "LDS is written before"),
    "silent-miscompile/cast-lds-to-global": ("illegal-address-space-cast", "poison"),
    "silent-miscompile/reqd-size-vs-flat-size": ("work-group-size-conflict", "256, is outside"),
    "silent-miscompile/spin-lock-in-wave": ("spin-lock-in-wave", "released only after the loop"),
    "silent-miscompile/stale-no-workitem-id": ("stale-attribute", "amdgpu-no-workitem-id-y"),
    "silent-miscompile/wrapper-not-convergent": ("missing-convergent", "is not `convergent`"),
    "wrong-finding/legacy-waitcnt-gfx12": ("legacy-waitcnt", "waits for everything; use `s.wait.dscnt`"),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_one_finding_at_the_marked_line(name, cases, llvm):
    case, (rule, words) = cases[name], EXPECTED[name]
    warnings = [each for each in case.analyzer().results() if each.rule.severity > Severity.INFO]
    if name == "wrong-finding/legacy-waitcnt-gfx12":  # It also reads LDS that nothing has written.
        assert warnings.pop(0).rule.name == "uninitialised-read"
    [found] = warnings
    assert (found.rule.name, [found.span.line]) == (rule, case.marked_lines)
    assert f": {found.rule.severity} that" in case.text
    assert words in found.message
    assert bool(llc(llvm, case.text, case.mcpu).returncode) == name.startswith("rejected")


def test_a_narrow_ballot_that_llc_folds_is_quiet(cases):
    assert not cases["wrong-finding/warn-narrow-ballot-compiles"].analyzer("narrow-ballot").results()


@pytest.mark.parametrize(
    ("name", "words"),
    [("permlanex16-hover", "of the other row"), ("legacy-waitcnt-gfx12", "operand is ignored")],
)
def test_decoded_immediates(name, words, cases):
    facts = cases[f"wrong-finding/{name}"].analyzer().facts_at(6)
    readings = list(decoded_immediates(facts.function.calls[0], facts.target))
    assert readings
    assert all(words in each.detail for each in readings)
