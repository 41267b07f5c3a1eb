"""Seeded random kernels whose control flow is hard for a uniformity analysis.

Each loop counts its iterations and gives up after a few, so a kernel ends whatever its arguments are. Nothing
in it is poison or undefined.
"""

import random
from dataclasses import dataclass, field
from itertools import pairwise

from tests.wave_model.random_graph import Graph

DECLARATIONS = "declare i32 @llvm.amdgcn.workitem.id.x()\ndeclare i32 @llvm.amdgcn.readfirstlane.i32(i32)\n"


def random_kernel(seed, *, irreducible=False, name="kernel"):
    """A module with one kernel. With `irreducible`, edges may also enter a loop past its header."""
    return DECLARATIONS + _define(seed, irreducible, name)


def random_module(seeds, *, irreducible=False):
    """The same kernels in one module, each called `kernel<seed>`, for a single run of LLVM."""
    return DECLARATIONS + "".join(_define(seed, irreducible, f"kernel{seed}") for seed in seeds)


def _define(seed, irreducible, name):
    rng = random.Random(seed)
    body = _Writer(rng, Graph(rng, irreducible)).body()
    return f"\ndefine amdgpu_kernel void @{name}(ptr addrspace(1) %out, i32 %u, i32 %w) {{\n{body}}}\n"


@dataclass
class _Block:
    phis: list = field(default_factory=list)  # (name, a function from a predecessor to its value)
    lines: list = field(default_factory=list)
    values: list = field(default_factory=list)
    counters: dict = field(default_factory=dict)  # of the enclosing loops, by header


class _Writer:
    def __init__(self, rng, graph):
        self.rng, self.graph = rng, graph
        self.blocks = [_Block() for _ in range(graph.size)]
        # How often a branch is divergent: at the end of a loop, and elsewhere. A few divergent branches among
        # uniform ones are the hard case, since many leave nothing to be wrong about.
        self.divergence = rng.choice([(0.7, 0.05), (0.7, 0.05), (0.4, 0.15), (0.2, 0.3), (0.5, 0.5)])
        self.count = 0
        # Some edges pass through empty blocks, which puts joins far from their branches.
        detours = rng.choice([0, 0, 0.15, 0.6])
        self.routes = {
            (source, target): [
                f"b{source}",
                *(
                    f"b{source}.{target}.{n}"
                    for n in range(rng.randint(1, 3) if rng.random() < detours else 0)
                ),
                f"b{target}",
            ]
            for source, targets in enumerate(graph.successors)
            for target in targets
        }

    def body(self):
        self.blocks[0].lines.append("%tid = call i32 @llvm.amdgcn.workitem.id.x()")
        self.blocks[0].values += ["%u", "%w"]
        for block in range(self.graph.size):
            self.add_counters(block)
            self.add_values(block)
            self.add_terminator(block)
        return "".join(self.text(block) for block in range(self.graph.size))

    def text(self, block):
        lines = []
        predecessors = self.graph.predecessors[block]
        for name, value_from in self.blocks[block].phis:
            values = {source: value_from(source) for source in dict.fromkeys(predecessors)}
            # A switch may reach a block twice, and then needs two entries, unless a detour merges them.
            edges = [
                p for n, p in enumerate(predecessors) if p not in predecessors[:n] or self.direct(p, block)
            ]
            incoming = ", ".join(f"[ {values[p]}, %{self.routes[p, block][-2]} ]" for p in edges)
            lines.append(f"{name} = phi i32 {incoming}")
        text = f"b{block}:\n" + "".join(f"  {line}\n" for line in lines + self.blocks[block].lines)
        for target in dict.fromkeys(self.graph.successors[block]):
            text += "".join(f"{a}:\n  br label %{b}\n" for a, b in pairwise(self.routes[block, target][1:]))
        return text

    def direct(self, source, target):
        return len(self.routes[source, target]) == 2

    def fresh(self, stem):
        self.count += 1
        return f"%{stem}{self.count}"

    def emit(self, block, stem, operation):
        name = self.fresh(stem)
        self.blocks[block].lines.append(f"{name} = {operation}")
        return name

    def add_phi(self, block, stem, value_from):
        name = self.fresh(stem)
        self.blocks[block].phis.append((name, value_from))
        self.blocks[block].values.append(name)
        return name

    def available(self, block):
        """Any value that dominates the end of `block`, even from a loop that has been left."""
        return self.rng.choice(
            [v for d in sorted(self.graph.dominators[block]) for v in self.blocks[d].values]
        )

    def add_counters(self, block):
        for loop in self.graph.enclosing(block):
            header = loop.header
            if block != header and header in self.graph.dominators[block]:
                self.blocks[block].counters[header] = self.blocks[header].counters[header]
                continue
            counter = self.add_phi(
                block, "i", lambda p, header=header: self.blocks[p].counters.get(header, 0)
            )
            if block == header:
                counter = self.emit(block, "next", f"add i32 {counter}, 1")
                self.blocks[block].values.append(counter)
            self.blocks[block].counters[header] = counter

    def add_values(self, block):
        rng, values = self.rng, self.blocks[block].values
        if len(self.graph.predecessors[block]) > 1:
            if rng.random() < 0.8:
                self.add_phi(block, "which", lambda source: source + 10)
            if rng.random() < 0.4:
                self.add_phi(block, "merged", self.available)
            if rng.random() < 0.15:
                same = self.available(max(self.graph.dominators[block] - {block}))
                self.add_phi(block, "same", lambda _: same)
        if block and rng.random() < 0.3:
            mixed = self.emit(block, "d", f"add i32 %tid, {self.available(block)}")
            values.append(self.emit(block, "first", f"call i32 @llvm.amdgcn.readfirstlane.i32(i32 {mixed})"))
        for header, loop in self.graph.loops.items():
            if block == loop.blocks.stop and header in self.graph.dominators[block] and rng.random() < 0.8:
                values.append(self.emit(block, "trips", f"add i32 {self.blocks[header].counters[header]}, 0"))
        for _ in range(rng.randint(1, 2)):
            other = rng.choice([self.available(block), rng.randint(1, 7)])
            opcode = rng.choice(["add", "add", "sub", "xor", "mul"])
            values.append(self.emit(block, "v", f"{opcode} i32 {self.available(block)}, {other}"))

    def selector(self, block):
        """A number below 4 to branch on. In a loop it mostly changes with the iteration."""
        rng, counters = self.rng, list(self.blocks[block].counters.values())
        value = rng.choice(counters) if counters and rng.random() < 0.85 else self.available(block)
        is_last = any(loop.blocks[-1] == block for loop in self.graph.enclosing(block))
        chance = self.divergence[0 if is_last or not self.graph.loops else 1]
        if self.graph.divergent.get(block, rng.random() < chance):
            offset = self.emit(block, "d", f"lshr i32 %tid, {rng.randint(0, 3)}")
        else:
            offset = rng.choice(["%u", "%w", rng.randrange(4)])
        total = self.emit(block, "s", f"add i32 {value}, {offset}")
        return self.emit(block, "s", f"and i32 {total}, 3")

    def add_terminator(self, block):
        rng, lines, targets = self.rng, self.blocks[block].lines, self.graph.successors[block]
        labels = [f"label %{self.routes[block, target][1]}" for target in targets]
        if not targets:
            slot = self.emit(block, "slot", "getelementptr i32, ptr addrspace(1) %out, i32 %tid")
            lines += [f"store i32 {self.available(block)}, ptr addrspace(1) {slot}", "ret void"]
            return
        if len(targets) == 1:
            lines.append(f"br {labels[0]}")
            return
        # Once a loop's counter is spent, the first target is taken.
        spent = None
        for loop in self.graph.enclosing(block):
            if loop.header == block if loop.tested_at_header else loop.header in targets:
                counter = self.blocks[block].counters[loop.header]
                spent = self.emit(block, "spent", f"icmp uge i32 {counter}, {loop.limit}")
        if len(targets) > 2:
            key = self.selector(block)
            if spent:
                key = self.emit(block, "s", f"select i1 {spent}, i32 4, i32 {key}")
            cases = " ".join(f"i32 {n}, {label}" for n, label in enumerate(labels[1:]))
            lines.append(f"switch i32 {key}, {labels[0]} [ {cases} ]")
            return
        condition = spent
        if not spent or rng.random() < 0.85:
            # Leaving a loop is the rarer outcome, so that loops go round.
            leaves = any(targets[1] not in loop.blocks for loop in self.graph.enclosing(block))
            bound = 1 if spent else 3 if leaves else rng.randint(1, 3)
            condition = self.emit(block, "c", f"icmp ult i32 {self.selector(block)}, {bound}")
            if spent:
                condition = self.emit(block, "c", f"or i1 {condition}, {spent}")
        if rng.random() < 0.5:
            condition = self.emit(block, "c", f"xor i1 {condition}, true")
            labels.reverse()
        lines.append(f"br i1 {condition}, {labels[0]}, {labels[1]}")
