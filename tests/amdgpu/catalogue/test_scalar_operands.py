"""What llc makes of a divergent value in each operand."""

import re
from collections import defaultdict

from scripts.catalogue.probes import probes_of
from tests.amdgpu.catalogue.compiling import compile_to_assembly, compiles
from wavelens.amdgpu.catalogue import IfDivergent, lookup, scalar_operands
from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.processors import PROCESSORS

CPUS = [
    PROCESSORS[name] for name in ("gfx908", "gfx1030", "gfx950", "gfx1250", "gfx1200", "gfx1100", "gfx600")
]
# These take only special operands, read one lane by design, or make llc fail on a divergent one.
UNPROBED = re.compile(r"if\.break|end\.cf|init\.exec\.from\.input|s\.setreg|read(first)?lane")


def consequence(assembly):
    if "v_readfirstlane" not in assembly:
        return None
    return IfDivergent.WATERFALL if "s_cbranch_execnz" in assembly else IfDivergent.ONE_LANE


def cases():
    """Each variable operand of one intrinsic per family, grouped by the target to compile it for."""
    grouped = defaultdict(list)
    families = set()
    for base in base_names():
        intrinsic = lookup(base)
        cpu = next((each for each in CPUS if intrinsic.is_available_on(each)), None)
        parameters = intrinsic.signature().parameters
        family = (
            intrinsic.summary,
            "ptr" in base,
            base.split(".")[1] if base.startswith("image.") else parameters,
        )
        if cpu and family not in families and not UNPROBED.fullmatch(base):
            families.add(family)
            *others, last = probes_of(base)
            probe = next((each for each in others if compiles(each, cpu.name)), last)
            variable = [each for each in parameters if probe.constants[each.index] is None]
            grouped[cpu.name, probe.triple] += [(probe, each) for each in variable]
    return grouped


def test_every_operand_is_treated_as_the_catalogue_says(llvm):
    wrong, seen = [], set()
    for (cpu, triple), group in cases().items():
        functions = [probe.function(f"f{number}", each.index) for number, (probe, each) in enumerate(group)]
        assembly = compile_to_assembly(functions, triple, cpu, "-amdgpu-atomic-optimizer-strategy=None")
        assert assembly, (cpu, triple)
        bodies = re.findall(r"^f\d+:(.*?)^\.Lfunc_end", assembly, re.MULTILINE | re.DOTALL)
        for (probe, parameter), body in zip(group, bodies, strict=True):
            seen.add(consequence(body))
            if consequence(body) != parameter.if_divergent:
                wrong.append((probe.base, cpu, parameter.index, consequence(body)))
    assert wrong == []
    assert seen == {None, *IfDivergent}


def test_a_divergent_lane_index_is_read_from_one_lane(llvm):
    text = """define i32 @f(i32 %value, i32 %lane) {
      %r = call i32 @llvm.amdgcn.readlane.i32(i32 %value, i32 %lane)
      ret i32 %r
    }"""
    (lane,) = scalar_operands("readlane", 2)
    assert (lane.index, lane.if_divergent) == (1, consequence(llvm.llc(text, "gfx942").stdout))


def test_scalar_operands():
    found = scalar_operands("image.sample.2d", 8)
    assert [(each.index, each.name, each.if_divergent) for each in found] == [
        (3, "rsrc", IfDivergent.WATERFALL),
        (4, "sampler", IfDivergent.WATERFALL),
    ]
    assert [each.index for each in scalar_operands("tensor.load.to.lds", 6)] == [0, 1, 2, 3]
    assert scalar_operands("readlane", 3) == scalar_operands("no.such.name", 1) == ()
