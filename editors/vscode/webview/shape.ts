/** Reduces a graph to what its layout depends on, so that most edits need no new layout. */
import type { Block, Edge, Graph } from "../src/protocol";

/** Beyond this, a layout takes minutes and nobody could read it. */
export const MAX_BLOCKS = 2000;

/** In pixels. The font sizes are in graph.css. */
export const BLOCK_HEIGHT = 44;
export const BLOCK_PADDING = 12;
const NAME_CHARACTER = 7.9;
const SMALL_CHARACTER = 6.1;
const WIDTH_STEP = 16;
const MAX_NAME = 36;
const MAX_LABEL = 16;

export interface Shape {
  blocks: { width: number; loop: number | null }[];
  edges: { from: number; to: number; isBack: boolean; labelWidth: number }[];
  loopParents: (number | null)[];
}

export function shapeOf(graph: Graph): Shape {
  return {
    blocks: graph.blocks.map((block) => ({ width: widthOf(block), loop: block.loop })),
    edges: mergedEdges(graph).map(({ from, to, isBack, label }) => {
      return { from, to, isBack, labelWidth: edgeLabel(label).length * SMALL_CHARACTER };
    }),
    loopParents: graph.loops.map((loop) => loop.parent),
  };
}

/** The cases of a switch that lead to one block share an arrow. */
export function mergedEdges(graph: Graph): Edge[] {
  const merged = new Map<string, Edge>();
  for (const edge of graph.edges) {
    const key = `${edge.from} ${edge.to}`;
    const earlier = merged.get(key);
    merged.set(key, earlier ? { ...earlier, label: `${earlier.label}, ${edge.label}` } : edge);
  }
  return [...merged.values()];
}

export function blockName(block: Block): string {
  return shortened(block.name, MAX_NAME);
}

export function blockDetail({ instructions, divergentValues }: Block): string {
  const divergent = divergentValues ? `, ${divergentValues.toLocaleString("en")} divergent` : "";
  return counted(instructions, "instruction") + divergent;
}

export function edgeLabel(label: string): string {
  return shortened(label, MAX_LABEL);
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function widthOf(block: Block): number {
  const text = Math.max(
    blockName(block).length * NAME_CHARACTER,
    blockDetail(block).length * SMALL_CHARACTER,
  );
  return Math.ceil((text + 2 * BLOCK_PADDING) / WIDTH_STEP) * WIDTH_STEP;
}

function shortened(text: string, limit: number): string {
  return text.length > limit ? `${text.slice(0, limit - 1)}…` : text;
}
