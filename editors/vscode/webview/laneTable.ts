/**
 * Draws a row for each lane, and across it a square for each bank, cache line or run of bytes. A clash is
 * crossed as well as coloured. Every size is in units of the editor's font, so a narrow pane scrolls and
 * nothing shrinks.
 */
import type { LaneCell, LaneMap, LineInRun } from "../src/protocol";
import { classes, element, html } from "./elements";

/** The side of a square, in the units of the drawing. The style sheet makes that one line of text. */
const SIDE = 12;
const COLUMNS_PER_LABEL = 4;
const CROSS = "M3 3l6 6m0-6l-6 6";

/** With `run`, the offsets are real addresses, and each lane's value stands before its squares. */
export function drawLanes(map: LaneMap, run: LineInRun | null): HTMLElement[] {
  const isRace = map.columnKind === "bytes";
  const values = run?.values.length ? run : null;
  const names = ["lane", run || isRace ? "address" : "offset"].map(heading);
  const valueName = values ? [html("th", { scope: "col", class: "value" }, values.title)] : [];
  const head = html("thead", {}, html("tr", {}, ...names, ...valueName, columnHeadings(map)));
  const bodies = groupsOf(map.cells).flatMap((group) => {
    const rows = map.cells.filter((cell) => cell.group === group).map((cell) => drawLane(map, cell, values));
    const body = html("tbody", { class: "group" }, ...rows);
    const title = map.groupTitles[group];
    return title ? [drawTitle(title), body] : [body];
  });
  return [head, ...bodies];
}

/** For a line with no drawing of its own. */
export function drawValues({ title, active, values, addresses }: LineInRun): HTMLElement[] {
  const columns = [
    { name: "address", texts: addresses },
    { name: title, texts: values },
  ].filter(({ texts }) => texts.length);
  if (!columns.length) columns.push({ name: "", texts: active.map(() => "active") });
  const rows = active.map((isActive, lane) =>
    html(
      "tr",
      { class: classes("lane", { inactive: !isActive }), "data-lane": lane },
      html("th", { scope: "row" }, String(lane)),
      ...columns.map(({ texts }) =>
        html("td", { class: "value" }, isActive ? (texts[lane] ?? "") : "inactive"),
      ),
    ),
  );
  const names = columns.map(({ name }) => html("th", { scope: "col", class: "value" }, name));
  return [html("thead", {}, html("tr", {}, heading("lane"), ...names)), html("tbody", {}, ...rows)];
}

function heading(name: string): HTMLElement {
  return html("th", { scope: "col" }, name);
}

function drawTitle(title: string): HTMLElement {
  const cell = html("td", { colspan: 3, class: "group-title" }, html("span", {}, title));
  return html("tbody", {}, html("tr", {}, cell));
}

/** A group need not be a run of neighbouring lanes, so the rows go by group first. */
function groupsOf(cells: LaneCell[]): number[] {
  return [...new Set(cells.map((cell) => cell.group))].sort((first, second) => first - second);
}

function labelledColumns(columnCount: number): number[] {
  const length = Math.ceil(columnCount / COLUMNS_PER_LABEL);
  return Array.from({ length }, (_, index) => index * COLUMNS_PER_LABEL);
}

function labelOf({ columnLabels }: LaneMap, column: number): string {
  return columnLabels[column] ?? String(column);
}

function columnHeadings(map: LaneMap): HTMLElement {
  const numbers = labelledColumns(map.columnCount).map((column) => html("span", {}, labelOf(map, column)));
  return html("th", { scope: "col", class: "columns" }, map.columnKind, html("div", {}, ...numbers));
}

function describe(map: LaneMap, { lane, group, columns, clashes }: LaneCell): string {
  const labels = columns.map((column) => labelOf(map, column)).join(", ");
  if (map.columnKind === "bytes") return `Lane ${lane}: bytes from ${labels}${clashes ? ", races" : ""}`;
  const touched = `${map.columnKind}${columns.length > 1 ? "s" : ""} ${labels}`;
  return `Lane ${lane}, in group ${group}: ${touched}${clashes ? ", clashes" : ""}`;
}

function drawLane(map: LaneMap, cell: LaneCell, run: LineInRun | null): HTMLElement {
  const { lane, offsetText, columns, clashes } = cell;
  const description = describe(map, cell);
  const isCrossed = (column: number) =>
    clashes && (map.columnKind !== "bytes" || map.contested.includes(column));
  const rules = labelledColumns(map.columnCount).map((column) => `M${column * SIDE} 0v${SIDE}`);
  const strip = element(
    "svg",
    { viewBox: `0 0 ${map.columnCount * SIDE} ${SIDE}`, role: "img", "aria-label": description },
    element("path", { class: "rules", d: rules.slice(1).join("") }),
    ...columns.map((column) => drawSquare(column, isCrossed(column))),
  );
  strip.style.setProperty("--columns", String(map.columnCount));
  return html(
    "tr",
    { class: "lane", "data-lane": lane, title: description },
    html("th", { scope: "row" }, String(lane)),
    html("td", { class: "offset" }, offsetText),
    ...(run ? [html("td", { class: "value" }, run.values[lane] ?? "")] : []),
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
