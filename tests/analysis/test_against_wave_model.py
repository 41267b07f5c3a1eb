"""Runs random functions lane by lane: whatever differs between lanes must have been called divergent."""

import random
from functools import cache

import pytest

from tests.analysis.any_graph import random_functions
from tests.analysis.snippets import facts_of
from tests.wave_model import machine, random_masks, run
from tests.wave_model.random_cfg import random_kernel
from tests.wave_model.schedule import schedule
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.uniformity.joins import JoinSearch
from wavelens.analysis.uniformity.propagation import Propagation
from wavelens.analysis.uniformity.verdicts import Uniformity

SEEDS = range(200)


@cache
def loop_nest(seed, irreducible=False):
    """A kernel, and its traces."""
    text, size = random_kernel(seed, irreducible=irreducible), (32, 64)[seed % 2]
    masks = random_masks(size, seed)
    return text, [run(text, wave_size=size, mask=masks[n], seed=seed + n).trace for n in (0, 4 + seed % 5)]


def any_graph(seed):
    text = random_functions([seed])
    return text, [run(text, mask=0xFF, seed=n).trace for n in range(3)]


def missed(text, traces):
    """The values, uses and branches that differed between lanes, and yet are called uniform."""
    facts = facts_of(text)
    function, uniformity = facts.function, facts.get(Uniformity)
    users = {each.text if each.name else each.line: each for each in function.instructions}
    offset = text[: text.index("define")].count("\n") + 1 - function.source.header[0]
    branches = {f"%{block.name}" for block in uniformity.divergent_branches}
    found = set()
    for trace in traces:
        found |= trace.divergent_values - {value.text for value in uniformity.divergent_values}
        found |= trace.divergent_branches - branches
        for key, name in trace.divergent_uses:
            user = users[key if isinstance(key, str) else key - offset]
            use = next(each for each in user.operands if each.text == name)
            if uniformity.is_uniform(use):
                found.add(f"{name} in {key}")
    return found


def failing_seeds(case, seeds=SEEDS):
    return {seed: found for seed in seeds if (found := missed(*case(seed)))}


def test_loop_nests():
    assert not failing_seeds(loop_nest)


def test_irreducible_loop_nests():
    assert not failing_seeds(lambda seed: loop_nest(seed, irreducible=True))


def test_arbitrary_graphs():
    assert not failing_seeds(any_graph)


def test_irreducible_cycles_whichever_entry_is_the_header(monkeypatch):
    rng = random.Random(0)

    def in_any_order(successors):
        return schedule({block: rng.sample(each, len(each)) for block, each in successors.items()})

    def is_irreducible(seed):
        return not all(cycle.is_reducible for cycle in facts_of(random_functions([seed])).get(Cycles))

    monkeypatch.setattr(machine, "schedule", in_any_order)
    seeds = list(filter(is_irreducible, range(600)))
    assert len(seeds) > 60
    assert not failing_seeds(any_graph, seeds)


@pytest.mark.parametrize(
    ("owner", "method", "symptom"),
    [(Propagation, "_leave_apart", "%trips"), (JoinSearch, "_meet_at_exit", "%which")],
    ids=["temporal divergence", "loop-exit joins"],
)
def test_the_check_fails_without(monkeypatch, owner, method, symptom):
    monkeypatch.setattr(owner, method, lambda *_: None)
    failures = failing_seeds(loop_nest)
    assert sum(any(each.startswith(symptom) for each in found) for found in failures.values()) >= 10


def test_calling_everything_divergent_would_not_do():
    """Of the values that stayed the same in all lanes, most are found to be uniform."""
    same = proved = 0
    for text, traces in map(loop_nest, SEEDS):
        names = set().union(*(trace.seen for trace in traces))
        names = names.difference(*(trace.divergent_values for trace in traces))
        same += len(names)
        proved += len(names - {value.text for value in facts_of(text).get(Uniformity).divergent_values})
    assert proved > 0.75 * same
