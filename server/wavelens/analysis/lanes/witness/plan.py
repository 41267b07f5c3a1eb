"""Picks out the part of a function that a trial has to run, and the conditions that bear on it."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from enum import Enum, auto
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts, Gap
from wavelens.analysis.lanes.flow.every_pass import EveryPass
from wavelens.analysis.lanes.flow.parting import is_reducible
from wavelens.analysis.lanes.terms.term import Atom, Term, Unknown
from wavelens.analysis.lanes.witness.conditions import Hops, promises_of, test_of
from wavelens.analysis.lanes.witness.entries import MOST_TESTS, Entry
from wavelens.analysis.lanes.witness.ingredients import ACROSS_LANES, Ingredients, ingredients_of
from wavelens.analysis.lanes.witness.symbolic import Symbolic
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction

_MOST_BLOCKS = 400
_MOST_PHIS = 200
_TOO_TANGLED = Gap("whether lanes differ at some branches or operands", "too much code leads up to them")


class End(Enum):
    LEAVES = auto()
    """The lanes cannot come to the goal any more."""
    UNKNOWN = auto()
    """Where they go cannot be computed, so the trial shows nothing from here on."""


Way = Term | Block | End
"""What a block's branch tests, or the block that all its lanes go on to."""


class Plan(NamedTuple):
    start: Block
    tests: tuple[Term, ...]
    """What holds in the lanes that come to the start, in the order in which they are tested."""
    promises: tuple[Term, ...]
    ways: dict[Block, Way]
    """For each block that is run."""
    phis: dict[Block, dict[Atom, dict[Block, Term]]]
    mixes_lanes: bool = False
    """Whether a lane reads another's value."""

    def terms(self) -> Iterator[Term]:
        yield from (*self.tests, *self.promises)
        yield from (way for way in self.ways.values() if isinstance(way, Term))
        yield from (term for phis in self.phis.values() for phi in phis.values() for term in phi.values())


class _TooTangled(Exception):
    pass


class Planner:
    """For one way of entering the function."""

    def __init__(self, facts: Facts, entry: Entry, exact: EveryPass) -> None:
        self._facts = facts
        self.entry = entry
        self._exact = exact
        self.symbolic = Symbolic(facts, entry.context(facts, facts), exact)
        self._dominators = facts.get(Dominators)
        self._hops = facts.get(Hops)
        self._through_phis = cache(self._ingredients_through_phis)

    def plan(self, term: Term, goal: Block, via: Block | None = None) -> Plan | None:
        """None if something that bears on the term cannot be computed. The block `via` is run as well."""
        try:
            return self._grown(term, goal, via) if self._dominators.is_reachable(goal) else None
        except _TooTangled:
            self._facts.note_gap(_TOO_TANGLED)
            return None

    def _grown(self, term: Term, goal: Block, via: Block | None) -> Plan | None:
        """Each phi moves the start up, and each test on the way may bring in more phis and inputs."""
        needed, lowest_start = self._through_phis(term), goal
        stops = [via] if via else []
        if via and (cycle := self._facts.get(Cycles).innermost(via)):
            stops.append(cycle.header)
        while needed.is_computable:
            phis: dict[Block, dict[Atom, dict[Block, Term]]] = {}
            for symbol in _symbols_in(needed):
                home = self.symbolic.symbols[symbol].block
                phis.setdefault(home, {})[symbol] = self.symbolic.inputs_of(symbol)
            start = self._above(lowest_start, [*phis, *stops])
            if start is not goal and not self._facts.get(is_reducible):
                return None
            tests, lowest_start = self._tests_above(start, needed)
            if lowest_start is not start:
                continue
            ways = self._ways(start, goal, {*phis, *stops}, needed, via)
            plan = Plan(start, tests, self._promises_on(needed), ways, phis)
            grown = _merged([needed, *map(self._through_phis, plan.terms())])
            if grown == needed:
                return plan._replace(mixes_lanes=any(atom.operation in ACROSS_LANES for atom in needed.atoms))
            needed = grown
        if needed.is_too_large:
            raise _TooTangled
        return None

    def _above(self, start: Block, merges: Iterable[Block]) -> Block:
        for block in merges:
            while start is block or not self._dominators.dominates(start, block):
                hop = self._hops.to(start)
                if hop is None:
                    break
                start = hop.top
        return start

    def _tests_above(self, start: Block, needed: Ingredients) -> tuple[tuple[Term, ...], Block]:
        """With the block to start from instead, if the lanes are picked by branches that have to be run."""
        hops = list(islice(self._hops.losing_lanes(start), MOST_TESTS))
        if len(hops) == MOST_TESTS:
            raise _TooTangled
        tests = [each for each in self.entry.tests if not each.is_same or self._bears_on(each, needed)]
        for hop in reversed(hops):
            if any(self._matters(branch, needed) for branch in hop.branches):
                if len(hop.between) > 1:
                    return (), hop.top
                tests.append(test_of(hop, self.symbolic))
        return tuple(tests), start

    def _matters(self, branch: Instruction, needed: Ingredients) -> bool:
        """A branch on other inputs, on which all lanes agree, can be taken to go the way that is wanted."""
        choice = self.symbolic.choice(branch)
        return self._bears_on(choice, needed) or not (choice.is_same or self._exact.choice(branch).is_same)

    def _bears_on(self, term: Term, needed: Ingredients) -> bool:
        found = self._through_phis(term)
        needs_no_input = found.is_computable and all(map(_is_symbol, found.inputs))
        return needs_no_input or found.is_too_large or not found.inputs.isdisjoint(needed.inputs)

    def _promises_on(self, needed: Ingredients) -> tuple[Term, ...]:
        """One about a phi that is not run says nothing of this place."""
        candidates = {each: None for key in (None, *needed.inputs) for each in self._promises.get(key, ())}
        return tuple(
            each for each in candidates if needed.atoms.issuperset(_symbols_in(ingredients_of(each)))
        )

    @cached_property
    def _promises(self) -> dict[Hashable, list[Term]]:
        """By each input that they speak of. Those on ids alone are under None."""
        own = (each.holds for each in promises_of(self._facts, self.symbolic, self._facts))
        by_input: dict[Hashable, list[Term]] = {}
        for promise in dict.fromkeys((*self.entry.promises, *own)):
            for key in ingredients_of(promise).inputs if promise.atoms else [None]:
                by_input.setdefault(key, []).append(promise)
        return by_input

    def _ways(
        self, start: Block, goal: Block, merges: Collection[Block], needed: Ingredients, via: Block | None
    ) -> dict[Block, Way]:
        """Walks back from the goal. It jumps over code that all lanes get through and that sets no phi."""
        kept = {goal, *merges}
        jumps: dict[Block, Block] = {}
        on_way = {start, goal}
        pending = [goal] if goal is not start else []
        for block in pending:
            earlier = set(filter(self._dominators.is_reachable, block.predecessors))
            hop = self._hops.to(block)
            is_skippable = hop and not hop.loses_lanes and kept.isdisjoint(hop.between - {hop.top})
            if hop and is_skippable and block not in merges and self._dominators.dominates(start, hop.top):
                jumps[hop.top] = block
                earlier = (earlier - hop.between) | {hop.top}
            pending += earlier - on_way
            on_way |= earlier
            if len(on_way) > _MOST_BLOCKS:
                raise _TooTangled
        if start is goal:
            return {goal: End.LEAVES}
        return {block: jumps.get(block) or self._way_from(block, on_way, needed, via) for block in on_way}

    def _way_from(self, block: Block, on_way: set[Block], needed: Ingredients, via: Block | None) -> Way:
        onward = on_way.intersection(block.successors)
        branch = block.terminator if onward and len(set(block.successors)) > 1 else None
        is_decisive = branch and (
            len(onward) > 1 or block is via or self._matters(branch, needed) or self._counts_passes(branch)
        )
        if not (branch and is_decisive):
            return next(iter(onward), End.LEAVES)
        choice = self.symbolic.choice(branch)
        ingredients = self._through_phis(choice)
        if ingredients.is_computable or ingredients.is_too_large:
            return choice
        # Once the lanes have parted, an unrelated test can only keep more of them from the goal.
        is_past = via is not None and self._dominators.dominates(via, block)
        is_harmless = is_past and len(onward) == 1 and not self._bears_on(choice, needed)
        return onward.pop() if is_harmless else End.UNKNOWN

    def _counts_passes(self, branch: Instruction) -> bool:
        """Taking such a branch for granted could run its loop past the counter's last value."""
        return any(atom.has_symbol for atom, _ in self.symbolic.choice(branch).atoms)

    def _ingredients_through_phis(self, term: Term) -> Ingredients:
        parts = [ingredients_of(term)]
        seen: set[Atom] = set()
        for part in parts:
            for symbol in set(_symbols_in(part)) - seen:
                seen.add(symbol)
                parts += map(ingredients_of, self.symbolic.inputs_of(symbol).values())
            if len(seen) > _MOST_PHIS:
                return Ingredients(frozenset(), frozenset(), is_computable=False, is_too_large=True)
        return _merged(parts)


def _is_symbol(key: Hashable) -> bool:
    return isinstance(key, Atom) and key.operation is Unknown.SYMBOL


def _symbols_in(ingredients: Ingredients) -> list[Atom]:
    return [atom for atom in ingredients.atoms if _is_symbol(atom)]


def _merged(parts: list[Ingredients]) -> Ingredients:
    return Ingredients(
        frozenset().union(*(each.atoms for each in parts)),
        frozenset().union(*(each.inputs for each in parts)),
        all(each.is_computable for each in parts),
        any(each.is_too_large for each in parts),
    )
