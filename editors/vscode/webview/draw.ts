/** Turns a graph and its layout into SVG elements. Text from the file is only ever a text node. */
import type { Point } from "@dagrejs/dagre";
import { curveBasis, line } from "d3-shape";
import type { Block, Edge, Graph, Loop } from "../src/protocol";
import type { Box, Layout, Route } from "./layout";
import { BLOCK_PADDING, blockDetail, blockName, edgeLabel, mergedEdges } from "./shape";
import { classes, element } from "./elements";

const curve = line<Point>(
  ({ x }) => x,
  ({ y }) => y,
).curve(curveBasis);

export function draw(graph: Graph, layout: Layout): SVGElement[] {
  const loops = paired(graph.loops, layout.loops).sort(([, first], [, second]) => second.width - first.width);
  return [
    ...loops.map(([loop, box]) => drawLoop(loop, box, graph.blocks[loop.header]?.name ?? "")),
    ...paired(mergedEdges(graph), layout.edges).map(([edge, route]) => drawEdge(edge, route)),
    ...paired(graph.blocks, layout.blocks).map(([block, box], index) => drawBlock(block, box, index)),
  ];
}

function drawLoop(loop: Loop, box: Box, header: string): SVGElement {
  const kind = loop.isIrreducible ? "irreducible loop" : "loop";
  const exit = loop.hasDivergentExit ? ": lanes leave it in different iterations" : "";
  return element(
    "g",
    { class: classes("loop", { divergent: loop.hasDivergentExit }) },
    element("title", {}, `The ${kind} at ${header}${exit}`),
    element("rect", { ...box, rx: 8 }),
    element("text", { x: box.x + 8, y: box.y + 14 }, kind),
  );
}

function drawEdge(edge: Edge, route: Route): SVGElement {
  return element(
    "g",
    { class: classes("edge", { divergent: edge.isDivergent, back: edge.isBack }) },
    element("title", {}, edge.label),
    element("path", { d: curve(route.points) ?? "" }),
    element("text", { ...route.label }, edgeLabel(edge.label)),
  );
}

function drawBlock(block: Block, { x, y, width, height }: Box, index: number): SVGElement {
  const facts = [
    block.name,
    block.terminator,
    block.isJoin && "Lanes that a divergent branch split rejoin here.",
    block.isDivergentBranch && "Lanes can take different sides of this branch.",
    !block.isReachable && "No path from the entry reaches this block.",
  ];
  const kinds = { branch: block.isDivergentBranch, join: block.isJoin, unreachable: !block.isReachable };
  return element(
    "g",
    {
      class: classes("block", kinds),
      transform: `translate(${x} ${y})`,
      tabindex: 0,
      role: "link",
      "data-block": index,
    },
    element("title", {}, facts.filter(Boolean).join("\n")),
    element("rect", { width, height, rx: 4 }),
    ...(block.isJoin ? [element("path", { d: `M0 5V4Q0 0 4 0H${width - 4}q4 0 4 4V5z` })] : []),
    element("text", { class: "name", x: BLOCK_PADDING, y: 20 }, blockName(block)),
    element("text", { class: "detail", x: BLOCK_PADDING, y: 35 }, blockDetail(block)),
  );
}

function paired<First, Second>(firsts: First[], seconds: Second[]): [First, Second][] {
  return firsts.map((first, index) => [first, seconds[index] as Second]);
}
