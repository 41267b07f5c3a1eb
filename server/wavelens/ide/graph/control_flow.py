"""A function's control-flow graph, marked up with what the uniformity analysis found."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ide.markdown import clipped
from wavelens.ir.function import Block
from wavelens.text.span import Span

_MAX_TERMINATOR_LENGTH = 80


class GraphBlock(NamedTuple):
    name: str
    span: Span
    instructions: int
    divergent_values: int
    terminator: str
    is_divergent_branch: bool
    is_join: bool
    is_reachable: bool
    loop: int | None


class GraphEdge(NamedTuple):
    source: int
    destination: int
    label: str
    is_divergent: bool
    is_back: bool


class GraphLoop(NamedTuple):
    header: int
    parent: int | None
    has_divergent_exit: bool
    is_irreducible: bool


class Graph(NamedTuple):
    """Blocks and loops refer to each other by their places in these lists. A loop follows its parent."""

    function: str
    span: Span
    target: str
    blocks: list[GraphBlock]
    edges: list[GraphEdge]
    loops: list[GraphLoop]


def graph_of(facts: Facts) -> Graph:
    function, cycles = facts.function, facts.get(Cycles)
    start = function.scope.segment.start
    uniformity = facts.get(Uniformity) if facts.target.is_amdgpu else None
    branches = set(uniformity.divergent_branches if uniformity else ())
    divergent = set(uniformity.divergent_values if uniformity else ())
    headed = {cycle.header: cycle for cycle in cycles}
    blocks = [
        GraphBlock(
            block.name,
            block.span.shifted(start),
            len(block.instructions),
            len(divergent.intersection(block.instructions)),
            _terminator_text(block),
            block in branches,
            uniformity is not None and block in uniformity.joins,
            cycles.is_reachable(block),
            cycle.index if (cycle := cycles.innermost(block)) else None,
        )
        for block in function.blocks
    ]
    edges = [
        GraphEdge(
            block.index,
            successor.index,
            label,
            block in branches,
            successor in headed and block in headed[successor],
        )
        for block in function.blocks
        for successor, label in _labelled_successors(block)
    ]
    loops = [
        GraphLoop(
            cycle.header.index,
            cycle.parent.index if cycle.parent else None,
            uniformity is not None and cycle in uniformity.divergent_exits,
            not cycle.is_reducible,
        )
        for cycle in cycles
    ]
    return Graph(function.name, function.span.shifted(start), str(facts.target), blocks, edges, loops)


def _terminator_text(block: Block) -> str:
    last = block.terminator
    if last is None:
        return ""
    return clipped(last.operation_text.splitlines()[0].rstrip(" ["), _MAX_TERMINATOR_LENGTH)


def _labelled_successors(block: Block) -> Iterator[tuple[Block, str]]:
    last = block.terminator
    if last is None or last.opcode not in ("br", "switch") or not last.operands:
        return ((successor, "") for successor in block.successors)
    labels = (
        ["true", "false"] if last.opcode == "br" else ["default", *(each.text for each in last.operands[1:])]
    )
    return ((target, label) for target, label in zip(last.targets, labels, strict=False) if target)
