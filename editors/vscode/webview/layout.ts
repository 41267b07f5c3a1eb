/** Places blocks, arrows and loop frames with dagre. */
import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from "@dagrejs/dagre";
import { BLOCK_HEIGHT, type Shape } from "./shape";

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Route {
  points: Point[];
  /** The centre of the label. */
  label: Point;
}

/** Each list is in the order of the shape's. A box is given by its top left corner. */
export interface Layout {
  width: number;
  height: number;
  blocks: Box[];
  loops: Box[];
  edges: Route[];
}

type Dagre = Graph<GraphLabel, NodeLabel, EdgeLabel>;

const LABEL_HEIGHT = 14;
const SELF_LOOP_REACH = 26;

export function layOut(shape: Shape): Layout {
  const dagre = toDagre(shape);
  layout(dagre, { useDynamic: false });
  const blocks = shape.blocks.map(({ width }, index) => boxOf(dagre.node(`b${index}`), width));
  const edges = shape.edges.map(({ from, to, isBack, labelWidth }, index): Route => {
    const source = blocks[from];
    if (source && from === to) return selfLoop(source, labelWidth);
    const { points = [], x = 0, y = 0 } = dagre.edge(...ends(from, to, isBack), `e${index}`);
    return { points: isBack ? points.toReversed() : points, label: { x, y } };
  });
  const loops = shape.loopParents.map((_, index) => boxOf(dagre.node(`l${index}`)));
  const { width = 0, height = 0 } = dagre.graph();
  return { width, height, blocks, loops, edges };
}

function toDagre({ blocks, edges, loopParents }: Shape): Dagre {
  const dagre: Dagre = new Graph({ multigraph: true, compound: true });
  dagre.setGraph({ nodesep: 28, edgesep: 18, ranksep: 36, marginx: 16, marginy: 16 });
  loopParents.forEach((_, index) => dagre.setNode(`l${index}`, { width: 0, height: 0 }));
  loopParents.forEach((parent, index) => {
    if (parent !== null) dagre.setParent(`l${index}`, `l${parent}`);
  });
  blocks.forEach(({ width, loop }, index) => {
    dagre.setNode(`b${index}`, { width, height: BLOCK_HEIGHT });
    if (loop !== null) dagre.setParent(`b${index}`, `l${loop}`);
  });
  edges.forEach(({ from, to, isBack, labelWidth }, index) => {
    if (from === to) {
      dagre.node(`b${from}`).width += 2 * (SELF_LOOP_REACH + labelWidth);
    } else {
      const label: EdgeLabel = { width: labelWidth, height: labelWidth ? LABEL_HEIGHT : 0, labelpos: "c" };
      dagre.setEdge(...ends(from, to, isBack), label, `e${index}`);
    }
  });
  return dagre;
}

/** A back edge is laid out forwards, which keeps a loop's header above its body. */
function ends(from: number, to: number, isBack: boolean): [string, string] {
  return isBack ? [`b${to}`, `b${from}`] : [`b${from}`, `b${to}`];
}

function boxOf(node: NodeLabel, width = node.width): Box {
  const { x = 0, y = 0, height } = node;
  return { x: x - width / 2, y: y - height / 2, width, height };
}

function selfLoop(block: Box, labelWidth: number): Route {
  const side = block.x + block.width;
  const reach = side + SELF_LOOP_REACH;
  const [top, bottom] = [block.y + 10, block.y + block.height - 10];
  return {
    points: [
      { x: side, y: bottom },
      { x: reach, y: bottom },
      { x: reach, y: top },
      { x: side, y: top },
    ],
    label: { x: reach + 2 + labelWidth / 2, y: (top + bottom) / 2 },
  };
}
