import random

import pytest

from scripts.catalogue.availability import NO, YES, compile_each
from scripts.catalogue.probes import probes_of
from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.processors import PROCESSORS


def test_a_seeded_sample_matches_llc(llvm):
    """It draws from every processor, so it also checks those whose verdict comes from a sibling."""
    rng = random.Random(6)
    bases = [base for base in base_names() if not base.startswith("image.") or base.endswith(".2d")]
    pairs = [(rng.choice(bases), rng.choice(list(PROCESSORS.values()))) for _ in range(160)]
    verdicts = {pair: lookup(pair[0]).is_available_on(pair[1]) for pair in pairs}
    assert min(list(verdicts.values()).count(verdict) for verdict in (True, False)) > 40
    for (base, processor), verdict in verdicts.items():
        if verdict is not None:
            outcomes = set(compile_each(list(probes_of(base)), processor.name))
            assert YES in outcomes if verdict else outcomes == {NO}, (base, processor.name)


@pytest.mark.parametrize(
    ("base", "cpu", "expected"),
    [
        ("permlane64", "gfx942", False),
        ("permlane64", "gfx1100", True),
        ("mfma.f32.32x32x8f16", "gfx90a", True),
        ("mfma.f32.32x32x8f16", "gfx1100", False),
        ("wmma.f32.16x16x16.f16", "gfx1100", True),
        ("wmma.f32.16x16x16.f16", "gfx1201", True),
        ("raw.buffer.atomic.fadd", "gfx908", True),
        ("ballot", "gfx600", True),
        ("tensor.load.to.lds", "gfx1250", True),
        ("tensor.load.to.lds", "gfx1200", False),
        ("tensor.load.to.lds", "gfx1310", None),
        ("tensor.load.to.lds", None, None),
        ("asyncmark", "gfx950", None),
        ("buffer.load", "gfx900", None),
    ],
)
def test_known_cases(base, cpu, expected):
    assert lookup(base).is_available_on(PROCESSORS.get(cpu)) is expected


def test_the_processors_that_have_an_intrinsic():
    assert [each.name for each in lookup("mfma.f32.16x16x32.f16").processors()] == ["gfx950"]
