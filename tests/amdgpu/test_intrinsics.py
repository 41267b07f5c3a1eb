import re

import pytest

from scripts.catalogue.probes import probes_of
from wavelens.amdgpu.intrinsics import Divergence, base_name, base_names, divergence_of


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("readlane", "readlane"),
        ("readlane.i32", "readlane"),
        ("readlane.p3", "readlane"),
        ("raw.buffer.load.format.v4f32", "raw.buffer.load.format"),
        ("raw.buffer.load.sl_v4f32i32s", "raw.buffer.load"),
        ("raw.buffer.atomic.fadd.v2bf16", "raw.buffer.atomic.fadd"),
        ("dead.s_struct.pairs", "dead"),
        ("s.buffer.load.u8", "s.buffer.load"),
        ("ds.append.p3i32", "ds.append"),
        ("exp.compr.v2f16", "exp.compr"),
        ("exp2.f32", "exp2"),
        ("tensor.load.to.lds.d2", "tensor.load.to.lds.d2"),
        ("wait.asyncmark", "wait.asyncmark"),
        ("buffer.store.format.v4f32", "buffer.store.format"),
        ("atomic.inc.i32.p1", "atomic.inc"),
        ("readlan.i32", None),
        ("raw.buffer.load.fromat.f32", None),
        ("workitem.id.w", None),
        ("workitem.id.x.i32", None),
        ("module.lds", None),
        ("", None),
    ],
)
def test_base_names(name, base):
    assert base_name(f"llvm.amdgcn.{name}") == base


def test_other_callees_have_no_base_name():
    assert [base_name(name) for name in ("readlane", "llvm.sqrt.f32", "llvm.amdgcn", "")] == [None] * 4


def test_the_cautious_verdict_wins_where_versions_differ():
    assert divergence_of("permlane64") is Divergence.SOURCE
    assert divergence_of("s.quadmask") is Divergence.FOLLOWS_OPERANDS
    assert divergence_of("s.alloc.vgpr") is Divergence.ALWAYS_UNIFORM
    assert divergence_of("buffer.atomic.add") is Divergence.SOURCE
    assert divergence_of("no.such.name") is Divergence.SOURCE


def test_divergence_matches_opt_but_for_sources_that_later_versions_added(llvm):
    firsts = (next(probes_of(base), None) for base in base_names())
    probes = [probe for probe in firsts if probe and probe.result.text != "void"]

    def divergent_results(functions):
        flags = ("-disable-output", "-disable-verify", "-mtriple=amdgcn", "-passes=print<uniformity>")
        report = llvm.run("opt", *flags, text="".join(functions)).stderr
        return {
            name for name, body in re.findall(r"'(\S+)':\n((?:(?!Unif).*\n)*)", report) if "T:   %r =" in body
        }

    sources = divergent_results(probe.function(probe.base) for probe in probes)
    ours = {probe.base for probe in probes if divergence_of(probe.base) is Divergence.SOURCE}
    assert sources <= ours
    assert ours - sources == {
        "ds.add.gs.reg.rtn",
        "ds.sub.gs.reg.rtn",
        "ds.atomic.barrier.arrive.rtn.b64",
        "permlane64",
        "set.inactive",
        "set.inactive.chain.arg",
    }

    variable = [probe for probe in probes if None in probe.constants]
    followers = divergent_results(each.function(each.base, each.constants.index(None)) for each in variable)
    for probe in variable:
        assert (divergence_of(probe.base) is Divergence.ALWAYS_UNIFORM) == (probe.base not in followers)
