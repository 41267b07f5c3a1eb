"""Dominators, cycles and crossings, against their definitions computed the slow way."""

import random

from tests.analysis.any_graph import naive_dominators, random_edges, random_functions, reachable
from tests.analysis.snippets import all_facts, facts_of
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.uniformity.crossings import escaping_uses


def graphs():
    for seed in range(400):
        edges = random_edges(random.Random(seed))
        blocks = (
            f"b{n}:\nindirectbr ptr null, [{', '.join(f'label %b{each}' for each in targets)}]\n"
            for n, targets in enumerate(edges)
        )
        yield edges, facts_of(f"define void @f() {{\n{''.join(blocks)}}}")


def components(edges, inside):
    """The largest strongly connected sets within `inside` that hold an edge."""
    outside = set(range(len(edges))) - inside
    after = {n: set().union(*(reachable(edges, each, outside) for each in edges[n])) for n in inside}
    return {frozenset(m for m in after[n] if n in after[m]) for n in inside if n in after[n]}


def indices(blocks):
    return frozenset(block.index for block in blocks)


def test_dominators():
    for edges, facts in graphs():
        expected, blocks = naive_dominators(edges), facts.function.blocks
        for block in blocks:
            above = indices(each for each in blocks if facts.get(Dominators).dominates(each, block))
            assert above == expected.get(block.index, indices(blocks))
            assert facts.get(Dominators).is_reachable(block) == (block.index in expected)
            if nearest := facts.get(Dominators).immediate(block):
                assert expected[nearest.index] == above - {block.index}
            else:
                assert block.index == 0 or block.index not in expected


def test_cycles():
    irreducible = 0
    for edges, facts in graphs():
        live = reachable(edges)
        assert {indices(cycle.blocks) for cycle in facts.get(Cycles).top_level} == components(edges, live)
        for cycle, nest in facts.get(Cycles).nests():
            members = indices(cycle.blocks)
            entries = {each for n in live - members for each in edges[n] if each in members}
            assert sorted(block.index for block in cycle.entries) == sorted(entries)
            assert cycle.header is cycle.entries[0]
            children = {indices(child.blocks) for child in cycle.children}
            assert children == components(edges, members - {cycle.header.index})
            assert indices(block for block in facts.function.blocks if block in cycle) == members
            assert nest == [each for each in facts.get(Cycles) if cycle.header in each]
            irreducible += not cycle.is_reducible
    assert irreducible > 50


def test_headers_are_llvms(llvm):
    text = random_functions(range(300))
    reports = llvm.opt(text, "print<cycles>").stderr.split("CycleInfo for function")[1:]
    for facts, report in zip(all_facts(text), reports, strict=True):
        headers = {each.replace(")", " ").split()[0] for each in report.split("entries(")[1:]}
        assert {cycle.header.name for cycle in facts.get(Cycles)} == headers


def test_each_use_that_leaves_a_cycle_is_handed_out_once():
    rng, count = random.Random(0), 0
    for facts in all_facts(random_functions(range(400))):
        crossings, taken = escaping_uses(facts.get(Cycles)), {}
        left = {(value, user) for value in facts.function.instructions for user in value.users}
        for cycle in rng.choices(facts.get(Cycles).all, k=2 * len(facts.get(Cycles).all)):
            expected = {
                (value, user) for value, user in left if value.block in cycle and user.block not in cycle
            }
            assert set(crossings.take(cycle, cycle.depth, taken)) == expected
            left -= expected
            count += len(expected)
    assert count > 50
