import assert from "node:assert/strict";
import { test } from "node:test";
import type { Graph } from "../src/protocol";
import { type Box, layOut } from "../webview/layout";
import { mergedEdges, shapeOf } from "../webview/shape";

const RANGE = { start: { line: 0, character: 0 }, end: { line: 0, character: 0 } };

function graphOf(
  loopOfBlock: (number | null)[],
  edges: [number, number, string?][],
  parents: (number | null)[] = [],
): Graph {
  const plain = { range: RANGE, instructions: 3, divergentValues: 0, terminator: "br", isReachable: true };
  return {
    function: "@f",
    range: RANGE,
    target: "gfx942, wave64",
    blocks: loopOfBlock.map((loop, index) => ({
      ...plain,
      name: `b${index}`,
      isDivergentBranch: false,
      isJoin: false,
      loop,
    })),
    edges: edges.map(([from, to, label = ""]) => ({
      from,
      to,
      label,
      isDivergent: false,
      isBack: to <= from,
    })),
    loops: parents.map((parent, index) => ({
      header: loopOfBlock.indexOf(index),
      parent,
      hasDivergentExit: false,
      isIrreducible: false,
    })),
  };
}

function overlap(a: Box, b: Box): boolean {
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

function touches(box: Box | undefined, point: { x: number; y: number } | undefined): boolean {
  return !!box && !!point && overlap(box, { x: point.x - 1, y: point.y - 1, width: 2, height: 2 });
}

function assertReadable(graph: Graph): void {
  const { blocks, loops, edges } = layOut(shapeOf(graph));
  blocks.forEach((box, index) => {
    assert.equal(blocks.filter((other) => overlap(box, other)).length, 1, `b${index} is covered`);
    const around = new Set<number>();
    for (let loop = graph.blocks[index]?.loop; loop != null; loop = graph.loops[loop]?.parent)
      around.add(loop);
    loops.forEach((frame, loop) =>
      assert.equal(overlap(box, frame), around.has(loop), `b${index}, loop ${loop}`),
    );
  });
  mergedEdges(graph).forEach(({ from, to }, index) => {
    const points = edges[index]?.points ?? [];
    assert.ok(
      touches(blocks[from], points.at(0)) && touches(blocks[to], points.at(-1)),
      `b${from} to b${to}`,
    );
  });
}

test("the cases of a switch that lead to one block share an arrow", () => {
  const graph = graphOf(
    [null, null, null],
    [
      [0, 1, "default"],
      [0, 2, "1"],
      [0, 2, "7"],
    ],
  );
  assert.deepEqual(
    mergedEdges(graph).map(({ label }) => label),
    ["default", "1, 7"],
  );
});

test("an edit within a block leaves the shape alone", () => {
  const graph = graphOf([null, null], [[0, 1]]);
  const edited = { ...graph, blocks: graph.blocks.map((block) => ({ ...block, instructions: 4 })) };
  assert.deepEqual(shapeOf(edited), shapeOf(graph));
});

test("blocks stay apart and in their loops' frames, and arrows join their blocks", () => {
  let state = 1;
  const below = (limit: number) => (state = (state * 48271) % 2147483647) % limit;
  // Two loops side by side, the first with a self-loop inside it.
  const loopOfBlock = [null, 0, 0, 1, 0, null, 2, 2, 2, null];
  for (let round = 0; round < 60; round++) {
    const edges: [number, number, string?][] = [
      [4, 1],
      [3, 3, "true"],
      [8, 6, "false"],
    ];
    for (let block = 0; block < 9; block++) {
      edges.push([block, block + 1]);
      if (below(2)) edges.push([block, block + 1 + below(9 - block), "false"]);
    }
    assertReadable(graphOf(loopOfBlock, edges, [null, 0, null]));
  }
});
