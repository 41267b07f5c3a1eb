/**
 * Draws a row for each lane, and across it a square for each bank or cache line. A clash is crossed as well as
 * coloured. Every size is in units of the editor's font, so a narrow pane scrolls and nothing shrinks.
 */
import type { LaneCell, LaneMap } from "../src/protocol";
import { classes, element, html } from "./elements";

/** The side of a square, in the units of the drawing. The style sheet makes that one line of text. */
const SIDE = 12;
const COLUMNS_PER_LABEL = 4;
const CROSS = "M3 3l6 6m0-6l-6 6";

export function drawLanes(map: LaneMap): HTMLElement[] {
  const headings = ["lane", "offset"].map((name) => html("th", { scope: "col" }, name));
  const head = html("thead", {}, html("tr", {}, ...headings, columnHeadings(map)));
  const bodies = inGroups(map.cells).map((group) =>
    html("tbody", { class: "group" }, ...group.map((cell) => drawLane(map, cell))),
  );
  return [head, ...bodies];
}

/** A group need not be a run of neighbouring lanes, so the rows go by group first. */
function inGroups(cells: LaneCell[]): LaneCell[][] {
  const groups = [...new Set(cells.map((cell) => cell.group))].sort((first, second) => first - second);
  return groups.map((group) => cells.filter((cell) => cell.group === group));
}

function labelledColumns(columnCount: number): number[] {
  const length = Math.ceil(columnCount / COLUMNS_PER_LABEL);
  return Array.from({ length }, (_, index) => index * COLUMNS_PER_LABEL);
}

function columnHeadings({ columnKind, columnCount }: LaneMap): HTMLElement {
  const numbers = labelledColumns(columnCount).map((column) => html("span", {}, String(column)));
  return html("th", { scope: "col", class: "columns" }, columnKind, html("div", {}, ...numbers));
}

function drawLane({ columnKind, columnCount }: LaneMap, cell: LaneCell): HTMLElement {
  const { lane, group, offsetText, columns, clashes } = cell;
  const touched = `${columnKind}${columns.length > 1 ? "s" : ""} ${columns.join(", ")}`;
  const description = `Lane ${lane}, in group ${group}: ${touched}${clashes ? ", clashes" : ""}`;
  const rules = labelledColumns(columnCount).map((column) => `M${column * SIDE} 0v${SIDE}`);
  const strip = element(
    "svg",
    { viewBox: `0 0 ${columnCount * SIDE} ${SIDE}`, role: "img", "aria-label": description },
    element("path", { class: "rules", d: rules.slice(1).join("") }),
    ...columns.map((column) => drawSquare(column, clashes)),
  );
  strip.style.setProperty("--columns", String(columnCount));
  return html(
    "tr",
    { class: "lane", "data-lane": lane, title: description },
    html("th", { scope: "row" }, String(lane)),
    html("td", { class: "offset" }, offsetText),
    html("td", { class: "strip" }, strip),
  );
}

function drawSquare(column: number, clashes: boolean): SVGElement {
  return element(
    "g",
    {
      class: classes("cell", { clash: clashes }),
      "data-column": column,
      transform: `translate(${column * SIDE})`,
    },
    element("rect", { x: 1, y: 1, width: SIDE - 2, height: SIDE - 2 }),
    ...(clashes ? [element("path", { d: CROSS })] : []),
  );
}
