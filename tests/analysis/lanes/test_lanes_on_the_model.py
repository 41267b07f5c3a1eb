"""Every answer about the lanes of a random kernel is checked against runs of the wave model."""

import random
from collections import Counter, defaultdict
from math import prod

import pytest

from tests.analysis.lanes.random_kernels import CONSTANTS, random_module
from tests.support.engine import analyzer_of
from tests.wave_model import run
from wavelens.analysis.lanes import Agreement, Lanes

SEEDS = range(20)
RUNS = 4
MOST_RUNS = 120


class Observations:
    def __init__(self, text, shape, wave_size):
        self.text, self.shape, self.wave_size = text, shape, wave_size
        self.seen = defaultdict(list)
        """By function and name: the wave, and what its active lanes got, for each time it was computed."""
        self.runs = 0

    def add_run(self):
        rng = random.Random(self.runs)
        arguments = [
            rng.choice([rng.choice(CONSTANTS), rng.randrange(-4, 130), rng.getrandbits(32)]) for _ in "nm"
        ]
        wave = self.runs % (prod(self.shape) // self.wave_size)

        def observe(function, name, values):
            self.seen[function, name].append((wave, values))

        options = {"seed": self.runs, "shape": self.shape, "wave_index": wave, "observe": observe}
        run(self.text, "k", arguments, self.wave_size, **options)
        self.runs += 1

    def differs(self, key):
        return any(len(set(values.values()) - {None}) > 1 for _, values in self.seen[key])


def faults_in(seed, counts):
    wave_size = (32, 64)[seed % 2]
    text, shape = random_module(seed, wave_size)
    analyzer = analyzer_of(text, mcpu="gfx1200", wave_size=wave_size, chosen_workgroup_size=shape)
    observed = Observations(text, shape, wave_size)
    for _ in range(RUNS):
        observed.add_run()
    for facts in (each for segment in analyzer.document.segments for each in analyzer.facts_in(segment)):
        lanes = facts.get(Lanes)
        for value in (each for each in facts.function.locals if each.name):
            key = facts.function.name, value.text
            agreement, term = lanes.agreement(value), lanes.exact.term(value)
            counts[agreement] += bool(observed.seen[key])
            if agreement is Agreement.SAME and observed.differs(key):
                yield key, "is not the same"
            # In a helper, the answer is about a call that all lanes make, which these kernels may lack.
            if agreement is Agreement.DIFFERS and key[0] == "k" and observed.seen[key]:
                while not observed.differs(key) and observed.runs < MOST_RUNS:
                    observed.add_run()
                if not observed.differs(key):
                    yield key, "never differs"
            if term.column and term.is_linear and all(isinstance(factor, int) for _, factor in term.atoms):
                counts["numbers"] += bool(observed.seen[key])
                if not all(_fits(term, *each) for each in observed.seen[key]):
                    yield key, "has other values"


def _fits(term, wave, values):
    """Each lane holds its entry of the column, plus a base that is the constant if there are no unknowns."""
    column = term.column.waves[wave]
    bases = {(value - column[lane]) % (1 << term.bits) for lane, value in values.items() if value is not None}
    return len(bases) <= 1 if term.atoms else bases <= {term.constant}


@pytest.mark.parametrize("first", SEEDS[::10])
def test_answers_agree_with_the_model(first):
    counts = Counter()
    assert not [(seed, *fault) for seed in range(first, first + 10) for fault in faults_in(seed, counts)]
    assert min(counts[Agreement.SAME], counts[Agreement.DIFFERS], counts["numbers"]) > 50, counts
