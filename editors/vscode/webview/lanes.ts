/** The page of the lane map. */
import type { LaneMap, ToLaneMap } from "../src/protocol";
import { html, part } from "./elements";
import { drawLanes } from "./laneTable";

declare function acquireVsCodeApi(): { postMessage(message: "ready"): void };

const CLASHES = {
  bank: "meets another word in its bank",
  "cache line": "in a line that is mostly wasted",
};

function showMap(map: LaneMap, file: string): void {
  part("place").textContent = `${file}, line ${map.line + 1}`;
  part("title").textContent = map.title;
  part("summary").textContent = map.summary;
  part("clash").textContent = CLASHES[map.columnKind];
  part("assumptions").replaceChildren(...map.assumptions.map((each) => html("li", {}, `Assumed: ${each}.`)));
  part("map").replaceChildren(...drawLanes(map));
  part("map").setAttribute("aria-label", `Lanes against ${map.columnKind}s`);
  part("map").hidden = map.cells.length === 0;
  part("legend").hidden = !map.cells.some((cell) => cell.clashes);
}

addEventListener("message", ({ data }: MessageEvent<ToLaneMap>) => {
  if (data.kind === "map") showMap(data.map, data.file);
  else part("notice").textContent = data.text;
  part("access").hidden = data.kind !== "map";
  part("notice").hidden = data.kind === "map";
});
// `100vw` would count the scroll bar too.
new ResizeObserver(() => {
  document.body.style.setProperty("--pane-width", `${document.documentElement.clientWidth}px`);
}).observe(document.documentElement);
acquireVsCodeApi().postMessage("ready");
