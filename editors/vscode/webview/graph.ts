/** The page of the control-flow graph. */
import type { FromGraph, Graph, ToGraph } from "../src/protocol";
import { draw } from "./draw";
import { part } from "./elements";
import type { Layout } from "./layout";
import { Layouter } from "./layouter";
import { counted, MAX_BLOCKS, shapeOf } from "./shape";
import { Viewport } from "./viewport";

declare function acquireVsCodeApi(): { postMessage(message: FromGraph | "ready"): void };

const ZOOM_STEP = 1.3;

const host = acquireVsCodeApi();
const scene = part("scene");
const viewport = new Viewport(part("canvas"), scene);
const layouter = new Layouter();

let wanted: Graph | undefined;
let shown: { name: string; layout: Layout } | undefined;
let cursor: number | undefined;

async function showGraph(graph: Graph): Promise<void> {
  wanted = graph;
  const size = counted(graph.blocks.length, "block");
  showHeading(graph.function, `${graph.target} · ${size}`);
  if (shown?.name !== graph.function) showNotice("Laying out…");
  const layout = graph.blocks.length <= MAX_BLOCKS ? await layouter.layOut(shapeOf(graph)) : undefined;
  if (wanted !== graph) return;
  if (!layout) {
    showNotice(
      `With ${size}, this function is too large to lay out. Its divergent branches are marked in the editor.`,
    );
    return;
  }
  part("notice").hidden = true;
  scene.replaceChildren(...draw(graph, layout));
  if (!shown) viewport.open(layout);
  const hasMoved = shown?.layout !== layout;
  shown = { name: graph.function, layout };
  markCursor(hasMoved);
}

function showHeading(name: string, summary: string): void {
  part("function").textContent = name;
  part("summary").textContent = summary;
}

function showNotice(text: string): void {
  shown = undefined;
  scene.replaceChildren();
  part("notice").textContent = text;
  part("notice").hidden = false;
}

function markCursor(shouldScroll: boolean): void {
  scene.querySelector(".current")?.classList.remove("current");
  if (cursor === undefined) return;
  scene.querySelector(`[data-block="${cursor}"]`)?.classList.add("current");
  const box = shown?.layout.blocks[cursor];
  if (box && shouldScroll) viewport.bringIntoView(box);
}

function reveal({ target }: Event): void {
  const block = (target as Element).closest<SVGElement>("[data-block]")?.dataset.block;
  if (block) host.postMessage({ block: Number(block) });
}

addEventListener("message", ({ data }: MessageEvent<ToGraph>) => {
  switch (data.kind) {
    case "graph":
      void showGraph(data.graph);
      break;
    case "cursor":
      if (cursor === data.block) break;
      cursor = data.block;
      markCursor(true);
      break;
    case "notice":
      wanted = undefined;
      showHeading("", "");
      showNotice(data.text);
  }
});
scene.addEventListener("click", reveal);
scene.addEventListener("keydown", (event) => {
  if (event.key === "Enter") reveal(event);
});
part("zoom-in").addEventListener("click", () => viewport.zoomBy(ZOOM_STEP));
part("zoom-out").addEventListener("click", () => viewport.zoomBy(1 / ZOOM_STEP));
part("fit").addEventListener("click", () => shown && viewport.fit(shown.layout));
host.postMessage("ready");
