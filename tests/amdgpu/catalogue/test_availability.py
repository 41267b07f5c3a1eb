"""The tables come from llc's library. These tests ask llc itself."""

import random

import pytest

from scripts.catalogue.operations import operation_probes
from scripts.catalogue.probes import form_probes_of, probes_of
from tests.amdgpu.catalogue.compiling import compile_to_assembly, compiles
from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.catalogue.forms import forms_of
from wavelens.amdgpu.catalogue.support import COLUMNS, Support, probed_processors, support_in, table
from wavelens.amdgpu.intrinsics import base_names
from wavelens.amdgpu.processors import PROCESSORS

# llc loops for ever on many probes for older ones, which would make the tests slow.
RECENT = [each for each in probed_processors() if each.major >= 8]


@pytest.mark.parametrize("name", ["availability", "forms", "operations", "atomics"])
def test_the_tables_have_todays_columns(name):
    assert table(name)["(columns)"].split() == [str(each) for each in COLUMNS]


def test_the_table_of_features_has_a_column_for_each_probed_processor():
    assert table("features")["(columns)"].split() == [each.name for each in probed_processors()]


def test_a_seeded_sample_of_names_matches_llc(llvm):
    """It draws from every processor and every member of a family, so it also checks borrowed verdicts."""
    rng = random.Random(6)
    bases = [base for base in base_names() if not base.startswith("image.") or base.endswith(".3d")]
    verdicts = []
    for base, processor in [(rng.choice(bases), rng.choice(RECENT)) for _ in range(100)]:
        support = lookup(base).support_on(processor, processor.default_wave_size)
        if support is not Support.UNKNOWN:
            verdicts.append(any(compiles(probe, processor.name) for probe in probes_of(base)))
            assert verdicts[-1] == (support is not Support.REJECTED), (base, processor.name)
    assert min(verdicts.count(True), verdicts.count(False)) > 25


def test_a_seeded_sample_of_forms_matches_llc(llvm):
    rng, verdicts = random.Random(15), []
    bases = [base for base in base_names() if forms_of(base) and any(probes_of(base))]
    for base in rng.sample(bases, 100):
        processor = rng.choice([each for each in RECENT if lookup(base).is_available_on(each)] or RECENT)
        wave_size, (form, probe) = rng.choice(processor.wave_sizes), rng.choice([*form_probes_of(base)])
        name, _, value = form.partition(" ")
        overloads = lookup(base).signature(llvm_version=22).overloaded_types(probe.result, probe.types)
        if value.isdigit():
            support = forms_of(base).of_immediate(name, int(value), processor)
        else:
            support = forms_of(base).of_types(overloads, probe.uses_result, processor, wave_size)
        if support is not Support.UNKNOWN:
            verdicts.append(compiles(probe, processor.name, f"-mattr=+wavefrontsize{wave_size}"))
            assert verdicts[-1] == (support is not Support.REJECTED), (base, form, processor.name, wave_size)
    assert min(verdicts.count(True), verdicts.count(False)) > 20


def test_a_seeded_sample_of_operations_matches_llc(llvm):
    rng, verdicts = random.Random(15), []
    for key, function in rng.sample([*operation_probes()], 40):
        processor = rng.choice(RECENT)
        verdicts.append(compile_to_assembly([function], "amdgcn-amd-amdhsa", processor.name) is None)
        assert verdicts[-1] == (support_in(table("operations").get(key), processor) is Support.REJECTED), key
    assert 5 < sum(verdicts) < 35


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
