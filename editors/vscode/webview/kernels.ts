/** The page with the table of builds. Ticking two builds of a kernel compares them. */
import type { FromKernels, KernelRow, ToKernels } from "../src/sources/protocol";
import { drawComparison } from "./comparison";
import { html, part } from "./elements";
import { type Column, COLUMNS, type Order, sortedGroups } from "./kernelRows";

declare function acquireVsCodeApi(): { postMessage(message: FromKernels): void };

const NUMBERS: Column[] = ["vgprs", "sgprs", "spilled", "lds", "occupancy"];
const NO_BUILD = "There is no current build. Run or compile the file, and its builds will show up here.";
const vscode = acquireVsCodeApi();
const columns = Object.keys(COLUMNS) as Column[];

let rows: KernelRow[] = [];
let order: Order | undefined;
let ticked: KernelRow[] = [];

const isSame = (one: KernelRow, other: KernelRow) => one.uri === other.uri && one.function === other.function;
const idOf = (row: KernelRow) => `tick ${row.function} ${row.uri}`;

function draw(): void {
  const focused = document.activeElement?.id;
  const head = html("thead", {}, html("tr", {}, html("td", {}), ...columns.map(heading)));
  const groups = sortedGroups(rows, order).map((group) => {
    const name = html("th", { scope: "rowgroup", colspan: columns.length + 1 }, group[0]?.name ?? "");
    return html("tbody", {}, html("tr", {}, name), ...group.map(drawRow));
  });
  part("builds").replaceChildren(...(rows.length > 0 ? [head, ...groups] : []));
  if (focused) document.getElementById(focused)?.focus();
}

function heading(column: Column): Element {
  const button = html("button", { id: `sort ${column}` }, COLUMNS[column]);
  button.addEventListener("click", () => {
    order = { column, isDescending: order?.column === column && !order.isDescending };
    draw();
  });
  const direction = order?.isDescending ? "descending" : "ascending";
  const sort = order?.column === column ? direction : "none";
  return html("th", { scope: "col", "aria-sort": sort, class: classOf(column) }, button);
}

function drawRow(row: KernelRow): Element {
  const box = html("input", { id: idOf(row), type: "checkbox", "aria-label": `Compare ${row.build}` });
  box.toggleAttribute("checked", ticked.some(isSame.bind(null, row)));
  box.addEventListener("change", () => tick(row));
  const link = html("button", { class: "link", title: "Open its IR" }, row.build);
  link.addEventListener("click", () => vscode.postMessage({ kind: "open", uri: row.uri }));
  const cells = columns.map((column) =>
    html("td", { class: classOf(column) }, column === "build" ? link : textOf(row, column)),
  );
  return html("tr", { class: row.caveat ? "build faint" : "build" }, html("td", {}, box), ...cells);
}

function classOf(column: Column): string {
  return NUMBERS.includes(column) ? "number" : column;
}

function textOf(row: KernelRow, column: Column): string {
  const text = row[column]?.toLocaleString("en") ?? "?";
  return column === "differences" && row.caveat ? `${text} (${row.caveat})` : text;
}

/** A third tick takes the place of the first, and one on another kernel starts afresh. */
function tick(row: KernelRow): void {
  const others = ticked.filter((each) => each.function === row.function && !isSame(each, row));
  ticked = ticked.some((each) => isSame(each, row)) ? others : [...others.slice(-1), row];
  draw();
  compare();
}

function compare(): void {
  part("comparison").replaceChildren();
  const advice = rows.length > 0 ? "Tick two builds of a kernel to compare them line by line." : NO_BUILD;
  part("notice").textContent = ticked.length === 2 ? "Comparing…" : advice;
  if (ticked.length === 2) vscode.postMessage({ kind: "compare", builds: ticked });
}

addEventListener("message", ({ data }: MessageEvent<ToKernels>) => {
  if (data.kind === "kernels") {
    part("title").textContent = `Builds of ${data.file}`;
    part("remarks").textContent = data.kernels.remarks.join("; ");
    rows = data.kernels.rows;
    ticked = ticked.filter((each) => rows.some((row) => isSame(row, each)));
    draw();
    if (ticked.length < 2) compare();
  } else if (data.kind === "notice") part("notice").textContent = data.text;
  else if (ticked.length === 2) {
    const reveal = (line: number) => vscode.postMessage({ kind: "reveal", line });
    part("notice").textContent = "";
    part("comparison").replaceChildren(...drawComparison(data.comparison, reveal));
    part("comparison").scrollIntoView({ block: "nearest" });
  }
});
vscode.postMessage("ready");
