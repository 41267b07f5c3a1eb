"""A sample of what `tests.comparing.measure_instcombine` measures."""

import random

import pytest

from tests.comparing.instcombine import FOLDER, mutated, optimised
from tests.support.compiling import by_name
from tests.wave_model import Unsupported, assert_same_lanes
from wavelens.ide.comparison import report


@pytest.fixture(scope="module")
def files(corpus, llvm):
    # The largest files take longest to read, and repeat one pattern.
    paths = [path for path in corpus.files(FOLDER) if path.stat().st_size < 100_000]
    return [optimised(path.name, corpus.read(path), "gfx950", llvm) for path in paths]


def test_opt_differs_only_by_its_known_faults(files):
    compared = [(file, each) for file in files for each in file.compare([*by_name(file.after)][::5], runs=5)]
    differing = [(file, each) for file, each in compared if each.counterexample]
    assert report([each for file, each in differing if not file.fault_in(each.before)]) == ""
    assert differing
    assert sum(each.could_run for _, each in compared) > 0.9 * len(compared)


def test_a_mutation_that_the_wave_model_notices_is_caught(files, llvm):
    rng, outcomes = random.Random(0), []
    lane_files = [file for file in files if "lane" in file.name]
    while len(outcomes) < 12:
        whole = rng.choice(lane_files)
        name = rng.choice([*by_name(whole.after)])
        file = whole.cut_to(name)
        if (mutant := mutated(file.after, rng)) and not llvm.complaint(mutant):
            try:
                assert_same_lanes(file.before, mutant, 64)
            except AssertionError as error:
                if "vacuous" not in str(error):
                    outcomes.append((name, bool(file.compare([name], mutant)[0].counterexample)))
            except Unsupported:
                pass
    assert [name for name, is_caught in outcomes if not is_caught] == []
