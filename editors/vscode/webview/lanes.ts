/** The page of the lane map. */
import type { FromLaneMap, LaneMap, LineInRun, ToLaneMap } from "../src/protocol";
import { html, part } from "./elements";
import { drawLanes, drawValues } from "./laneTable";
import { drawOverlap } from "./overlap";

declare function acquireVsCodeApi(): { postMessage(message: FromLaneMap | "ready"): void };

const host = acquireVsCodeApi();
const wave = part("wave") as HTMLSelectElement;
const pass = part("pass") as HTMLInputElement;

const CLASHES = {
  bank: "meets another word in its bank",
  "cache line": "in a line that is mostly wasted",
  bytes: "touched by both",
};

function showChoice(run: LineInRun | null): void {
  part("choice").hidden = !run;
  if (!run) return;
  wave.replaceChildren(...run.waves.map((each) => html("option", {}, String(each))));
  wave.value = String(run.wave);
  pass.max = String(run.passes);
  pass.value = String(run.pass + 1);
  part("count").textContent = `of ${run.passes.toLocaleString("en")}`;
  part("passes").hidden = run.passes === 1;
}

function showMap(map: LaneMap, file: string): void {
  part("place").textContent = `${file}, line ${map.line + 1}`;
  part("title").textContent = map.title;
  part("summary").textContent = map.summary;
  part("clash").textContent = CLASHES[map.columnKind];
  part("assumptions").replaceChildren(...map.assumptions.map((each) => html("li", {}, `Assumed: ${each}.`)));
  showChoice(map.run);
  // The map of a race is of two waves, so the values of the chosen one get a table of their own.
  const isRace = map.columnKind === "bytes";
  const apart = isRace || map.cells.length === 0 ? map.run : null;
  part("overlap").replaceChildren(...(isRace ? drawOverlap(map) : []));
  part("values").replaceChildren(...(apart ? drawValues(apart) : []));
  part("map").replaceChildren(...drawLanes(map, apart ? null : map.run));
  part("map").setAttribute("aria-label", `Lanes against ${map.columnKind.replace(/s?$/, "s")}`);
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
wave.addEventListener("change", () => host.postMessage({ wave: Number(wave.value) }));
pass.addEventListener("change", () => {
  if (pass.reportValidity()) host.postMessage({ pass: pass.valueAsNumber - 1 });
});
host.postMessage("ready");
