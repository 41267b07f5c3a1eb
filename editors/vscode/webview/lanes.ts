/** The page of the lane map. */
import type { LaneMap, ToLaneMap } from "../src/protocol";
import { part } from "./elements";
import { drawLanes } from "./laneGrid";

declare function acquireVsCodeApi(): { postMessage(message: "ready"): void };

const CLASHES = {
  bank: "meets another word in its bank",
  "cache line": "in a line that is mostly wasted",
};

function showMap(map: LaneMap): void {
  part("title").textContent = map.title;
  part("summary").textContent = map.summary;
  part("clash").textContent = CLASHES[map.columnKind];
  part("assumptions").replaceChildren(
    ...map.assumptions.map((each) =>
      Object.assign(document.createElement("li"), { textContent: `Assumed: ${each}.` }),
    ),
  );
  const { width, height, shapes } = drawLanes(map);
  const grid = part("map");
  grid.replaceChildren(...shapes);
  grid.setAttribute("viewBox", `0 0 ${width} ${height}`);
  grid.setAttribute("aria-label", `Lanes against ${map.columnKind}s. ${map.summary}`);
  // It shrinks to fit the panel, but never grows past its own size.
  grid.style.maxWidth = `${width}px`;
  part("access").classList.toggle("unresolved", map.cells.length === 0);
  part("access").classList.toggle("clean", !map.cells.some((cell) => cell.clashes));
}

addEventListener("message", ({ data }: MessageEvent<ToLaneMap>) => {
  if (data.kind === "map") showMap(data.map);
  else part("notice").textContent = data.text;
  part("access").hidden = data.kind !== "map";
  part("notice").hidden = data.kind === "map";
});
acquireVsCodeApi().postMessage("ready");
