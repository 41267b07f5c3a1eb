import re
from collections import Counter

import pytest

from tests.wave_model import random_masks, run
from tests.wave_model.random_cfg import random_kernel, random_module

SEEDS = range(120)
both_kinds = pytest.mark.parametrize("irreducible", [False, True], ids=["reducible", "irreducible"])


def printed(llvm, analysis, heading, irreducible=False):
    """What opt prints for each seed's kernel, which it verifies first."""
    result = llvm.opt(random_module(SEEDS, irreducible=irreducible), f"print<{analysis}>")
    assert not result.returncode, result.stderr
    return zip(SEEDS, result.stderr.split(heading)[1:], strict=True)


def cycles_by_seed(llvm, irreducible):
    """Each cycle as (entries, blocks), outermost first. The first entry is the header."""
    for seed, report in printed(llvm, "cycles", "CycleInfo for function", irreducible):
        found = re.findall(r"entries\((.*)\)(.*)", report)
        yield seed, [(entries.split(), {*entries.split(), *others.split()}) for entries, others in found]


def instances(path, cycles):
    """Names each step of a lane's path by its block and the iteration of every cycle around it."""
    iterations = {}
    for block in path:
        iterations = {
            entries[0]: iterations.get(entries[0], 0) + (block == entries[0])
            for entries, blocks in cycles
            if block in blocks
        }
        yield block, tuple(iterations.items())


@both_kinds
def test_lanes_run_together_exactly_when_in_the_same_iterations(llvm, irreducible):
    """That is maximal convergence; the cycles are LLVM's, not the scheduler's."""
    for seed, cycles in cycles_by_seed(llvm, irreducible):
        mask = random_masks(64, seed)[seed % 8]
        result = run(random_kernel(seed, irreducible=irreducible), wave_size=64, mask=mask, seed=seed)
        assert sum(1 << lane for lane in result.returned) == mask
        together = Counter()
        for lane in result.returned:
            path = [label[1:] for label, active in result.trace.blocks if active >> lane & 1]
            for instance in instances(path, cycles):
                together[instance] += 1 << lane
        expected = sorted((f"%{block}", active) for (block, _), active in together.items())
        assert sorted(result.trace.blocks) == expected, seed


@both_kinds
def test_irreducible_cycles_come_only_on_request(llvm, irreducible):
    count = sum(
        any(len(entries) > 1 for entries, _ in cycles) for _, cycles in cycles_by_seed(llvm, irreducible)
    )
    assert count > len(SEEDS) // 5 if irreducible else count == 0


def test_the_kernels_are_hard_enough_to_catch_llvm_out(llvm):
    """LLVM 22 misses phis at a shared loop exit, and counters used after an exit into another loop."""
    missed = set()
    for seed, report in printed(llvm, "uniformity", "UniformityInfo for function"):
        differed = run(random_kernel(seed), seed=seed).trace.divergent_values
        missed |= differed - set(re.findall(r"DIVERGENT: +(%\w+) =", report))
    assert {"%which", "%trips"} <= {name.rstrip("0123456789") for name in missed}
