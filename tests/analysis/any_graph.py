"""Seeded random functions with arbitrary edges: irreducible, unreachable and endless parts included."""

import random

DECLARATIONS = """\
declare i32 @noise()
declare i32 @llvm.amdgcn.readfirstlane.i32(i32)
declare void @llvm.amdgcn.kill(i1)
"""


def random_edges(rng):
    """Each block's successors. None leads to the entry."""
    size = rng.randint(2, rng.choice([6, 10, 18]))
    backward = rng.choice([0, 0.15, 0.3, 0.5])

    def target(block):
        if block + 1 == size or (block and rng.random() < backward):
            return rng.randint(1, block)
        return rng.randint(block + 1, min(block + rng.choice([1, 2, size]), size - 1))

    counts = [*rng.choices([0, 1, 2, 3, 5], [1, 5, 16, 2, 1], k=size - 1), rng.choice([0, 0, 0, 1])]
    return [[target(block) for _ in range(count)] for block, count in enumerate(counts)]


def reachable(edges, start=0, without=()):
    found = [start] if start not in without else []
    for node in found:
        found += [each for each in dict.fromkeys(edges[node]) if each not in found and each not in without]
    return set(found)


def naive_dominators(edges):
    """For each reachable block, those without which it is not."""
    everything = reachable(edges)
    cut_off = [everything - reachable(edges, without={block}) for block in range(len(edges))]
    return {block: {n for n, lost in enumerate(cut_off) if block in lost} for block in everything}


def random_function(seed):
    """Each block tells its predecessors apart, draws a new uniform number, and uses one of a dominator's.

    It also kills a few lanes, so that a run ends.
    """
    rng = random.Random(seed)
    edges = random_edges(rng)
    dominators = naive_dominators(edges)
    divergence = rng.choice([0.1, 0.2, 0.5])
    lines = [f"define amdgpu_kernel void @f{seed}() {{"]
    for n, targets in enumerate(edges):
        lines.append(f"b{n}:")
        if inputs := [f"[ {p}, %b{p} ]" for p, each in enumerate(edges) for _ in range(each.count(n))]:
            lines.append(f"%which{n} = phi i32 {', '.join(inputs)}")
        key = "own" if rng.random() < divergence else rng.choice(["fresh", "fresh", "fresh", "mixed"])
        lines += [
            f"%own{n} = call i32 @noise()",
            f"%fresh{n} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %own{n})",
            f"%mixed{n} = add i32 %fresh{n}, %fresh{rng.choice(sorted(dominators.get(n, {n})))}",
            f"%lives{n} = icmp ugt i32 %own{n}, {2**32 // 20}",
            f"call void @llvm.amdgcn.kill(i1 %lives{n})",
        ]
        labels = [f"label %b{target}" for target in targets]
        if len(labels) > 1:
            cases = " ".join(f"i32 {case}, {label}" for case, label in enumerate(labels[1:]))
            lines.append(f"%key{n} = urem i32 %{key}{n}, {len(labels)}")
            lines.append(f"switch i32 %key{n}, {labels[0]} [ {cases} ]")
        else:
            lines.append(f"br {labels[0]}" if labels else "ret void")
    return "\n".join([*lines, "}\n"])


def random_functions(seeds):
    return DECLARATIONS + "".join(map(random_function, seeds))
