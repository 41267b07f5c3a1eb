"""Random control-flow graphs for random_cfg.

Blocks are numbered, and a loop is a range of them with its header first. Every edge goes forward, or back to
the header of an enclosing loop.
"""

from dataclasses import dataclass
from typing import NamedTuple


class Motif(NamedTuple):
    """A few blocks, numbered from 0, in a shape that analyses get wrong and that chance seldom builds."""

    loops: list
    targets: list
    divergent: dict


MOTIFS = [
    # A uniform and a divergent exit share their target, whose phis then tell them apart.
    Motif([range(2)], [[1, 2], [2, 0]], {0: False, 1: True}),
    # A divergent exit leaves two loops at once, straight into a third.
    Motif([range(3), range(1, 3), range(3, 4)], [[1], [2, 0], [3, 1], [4, 3]], {1: False, 2: True}),
    # A join lies far from its branch, and another branch follows.
    Motif([], [[1, 4], [2], [3], [7], [5], [6], [7], [8, 9], [9]], {0: True}),
]


@dataclass
class Loop:
    blocks: range
    limit: int
    tested_at_header: bool  # otherwise each back edge tests the counter

    @property
    def header(self):
        return self.blocks[0]


class Graph:
    def __init__(self, rng, irreducible):
        self.rng, self.irreducible = rng, irreducible
        self.size = rng.randint(4, 14)
        self.loops = {}  # by header, outermost first
        self.planted = {}  # the targets of the blocks of motifs
        self.divergent = {}  # for the branches that must be, or must not be
        self.add_loops(1, self.size - 1, depth=0)
        self.predecessors = [[] for _ in range(self.size)]
        self.successors = []
        for block in range(self.size):
            self.successors.append(self.choose_targets(block))
            for target in self.successors[block]:
                self.predecessors[target].append(block)
        self.dominators = self.find_dominators()

    def add_loops(self, start, stop, depth):
        rng = self.rng
        while start < stop and depth < 3:
            length = 1
            motif = rng.choice(MOTIFS)
            if depth < 2 and start + len(motif.targets) < stop + (depth == 0) and rng.random() < 0.4:
                length = len(motif.targets)
                self.plant(motif, start)
            elif rng.random() < 0.7:
                length = min(rng.choice([1, 2, 2, 3, 3, 4, 6]), stop - start)
                tested_at_header = length > 1 and rng.random() < 0.25
                self.loops[start] = Loop(range(start, start + length), rng.randint(3, 5), tested_at_header)
                self.add_loops(start + 1, start + length, depth + 1)
            start += length

    def plant(self, motif, start):
        for blocks in motif.loops:
            header = start + blocks.start
            self.loops[header] = Loop(range(header, start + blocks.stop), self.rng.randint(3, 5), False)
        for n, targets in enumerate(motif.targets):
            self.planted[start + n] = [start + target for target in targets]
        self.divergent |= {start + n: divergent for n, divergent in motif.divergent.items()}

    def enclosing(self, block):
        return [loop for loop in self.loops.values() if block in loop.blocks]

    def forward(self, block, start):
        """A target from `start` on, more often a near one."""
        sideways = self.irreducible and self.rng.random() < 0.7
        targets = [
            target
            for target in range(start, self.size)
            if sideways
            or all(block in loop.blocks or target == loop.header for loop in self.enclosing(target))
        ]
        return self.rng.choices(targets, [1 / (n + 2) for n in range(len(targets))])[0]

    def exit(self, block, loop):
        """Mostly the block right after the loop, which its exits then share, and which may start another."""
        return loop.blocks.stop if self.rng.random() < 0.7 else self.forward(block, loop.blocks.stop)

    def choose_targets(self, block):
        """At most one target is a back edge, and it is never a first of several."""
        rng, following = self.rng, block + 1
        if following == self.size:
            return []
        if block in self.planted:
            return self.planted[block]
        if (own := self.loops.get(block)) and own.tested_at_header:
            return [self.exit(block, own), following]
        loops = self.enclosing(block)
        ending = [loop for loop in loops if loop.blocks[-1] == block]
        back = ending[-1] if ending else rng.choice(loops) if loops and rng.random() < 0.4 else None
        if len(loops) > 1 and not ending and rng.random() < 0.5:
            back = loops[-2]
        if len(ending) > 1 and rng.random() < 0.2:
            back = rng.choice(ending)
        # Falling through is optional once something else reaches the next block.
        optional = bool(self.predecessors[following]) and rng.random() < 0.6
        if optional and back and back.tested_at_header:
            return [back.header]
        if optional and not loops and rng.random() < 0.15:
            return []
        targets = [self.forward(block, following) if optional else following]
        if back:
            targets.append(back.header)
        elif loops and rng.random() < 0.5:
            targets.append(self.exit(block, rng.choice(loops)))
        elif not optional or rng.random() < 0.5:
            targets.append(self.forward(block, min(following + 1, self.size - 1)))
        if rng.random() < 0.15:
            targets += [self.forward(block, following) for _ in range(rng.randint(1, 2))]
        return targets

    def find_dominators(self):
        dominators = [{0}] + [set(range(self.size))] * (self.size - 1)
        previous = None
        while dominators != previous:
            previous = list(dominators)
            for block in range(1, self.size):
                dominators[block] = {block} | set.intersection(
                    *(dominators[p] for p in self.predecessors[block])
                )
        return dominators
