"""Control-flow graphs in Graphviz's DOT language."""

from collections.abc import Iterable, Iterator

from wavelens.cli.terminal import visible
from wavelens.ide.graph import Graph, GraphBlock

_DIVERGENT, _DIVERGENT_FILL, _JOIN_FILL, _QUIET = "#c2185b", "#fce4ec", "#fff3e0", "#78909c"


def as_dot(graphs: Iterable[Graph]) -> str:
    lines = ["digraph wavelens {", 'node [shape=box, style="rounded,filled", fontname=monospace]']
    for number, graph in enumerate(graphs):
        lines += _function(graph, f"f{number}")
    return "\n".join([*lines, "}\n"])


def _function(graph: Graph, prefix: str) -> Iterator[str]:
    yield f"subgraph cluster_{prefix} {{"
    yield f"label={_quoted(f'@{graph.function}', graph.target)}"
    members: dict[int | None, list[str]] = {}
    for index, block in enumerate(graph.blocks):
        members.setdefault(block.loop, []).append(f"{prefix}_{index} [{_block_style(block)}]")
    yield from members.get(None, ())
    open_loops: list[int] = []
    for index, loop in enumerate(graph.loops):
        while open_loops and open_loops[-1] != loop.parent:
            open_loops.pop()
            yield "}"
        open_loops.append(index)
        label = (
            "irreducible cycle" if loop.is_irreducible else "loop"
        ) + " with a divergent exit" * loop.has_divergent_exit
        yield f"subgraph cluster_{prefix}_{index} {{"
        yield f'label="{label}" style=dashed color="{_DIVERGENT if loop.has_divergent_exit else _QUIET}"'
        yield from members.get(index, ())
    yield from "}" * len(open_loops)
    for edge in graph.edges:
        look = f'color="{_DIVERGENT}", penwidth=2' if edge.is_divergent else "color=black"
        yield f"{prefix}_{edge.source} -> {prefix}_{edge.destination} [label={_quoted(edge.label)}, {look}]"
    yield "}"


def _block_style(block: GraphBlock) -> str:
    lines = [f"%{block.name}", f"{block.divergent_values} of {block.instructions} divergent"]
    lines += ["join"] * block.is_join + ["divergent branch"] * block.is_divergent_branch
    fill = _DIVERGENT_FILL if block.is_divergent_branch else _JOIN_FILL if block.is_join else "white"
    outline = _DIVERGENT if block.is_divergent_branch else "black" if block.is_reachable else _QUIET
    return f'label={_quoted(*lines)}, fillcolor="{fill}", color="{outline}"'


def _quoted(*lines: str) -> str:
    """Graphviz reads backslash escapes and HTML entities inside a quoted label."""
    escaped = (
        visible(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines
    )
    return '"' + "\\n".join(escaped) + '"'
