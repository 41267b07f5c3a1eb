/** Draws the two accesses of a race as two bars over the same bytes, so that both fit any pane at once. */
import type { LaneMap } from "../src/protocol";
import { classes, element, html } from "./elements";

export function drawOverlap(map: LaneMap): HTMLElement[] {
  const contested = new Set(map.contested);
  const bars = map.groupTitles.map((title, group) => {
    const cells = map.cells.filter((cell) => cell.group === group);
    const columns = [...new Set(cells.flatMap((cell) => cell.columns))];
    const pieces = columns.map((column) =>
      element(
        "g",
        { class: classes("cell", { clash: contested.has(column) }) },
        element("rect", { x: column, width: 1, height: 1 }),
      ),
    );
    const viewBox = `0 0 ${map.columnCount} 1`;
    const bar = element("svg", { viewBox, preserveAspectRatio: "none", "aria-hidden": "true" }, ...pieces);
    return html("figure", {}, html("figcaption", {}, title), bar);
  });
  const ends = [map.columnLabels[0], map.columnLabels.at(-1)].map((at) => html("span", {}, `+${at}`));
  return [...bars, html("div", { class: "ends" }, ...ends)];
}
