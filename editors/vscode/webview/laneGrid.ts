/** Draws a row for each lane and a column for each bank or cache line. A clash is crossed as well as coloured. */
import type { LaneCell, LaneMap } from "../src/protocol";
import { classes, element } from "./elements";

const SIZE = 12;
const LEFT = 36;
const RIGHT = 64;
const TOP = 34;
const GROUP_GAP = 7;
const LEAST_WIDTH = 110;
const COLUMNS_PER_LABEL = 4;

export function drawLanes(map: LaneMap): { width: number; height: number; shapes: SVGElement[] } {
  const gridWidth = map.columnCount * SIZE;
  const shapes = headings(map, LEFT + Math.max(gridWidth, LEAST_WIDTH) + RIGHT);
  let top = TOP;
  for (const group of inGroups(map.cells)) {
    const height = group.length * SIZE;
    shapes.push(
      element(
        "g",
        { class: "group", transform: `translate(${LEFT} ${top})` },
        element("rect", { class: "frame", width: gridWidth, height }),
        element("path", { class: "rules", d: rules(map.columnCount, height) }),
        ...group.map((cell, row) => drawLane(map, cell, row, Math.max(gridWidth, LEAST_WIDTH))),
      ),
    );
    top += height + GROUP_GAP;
  }
  return { width: LEFT + Math.max(gridWidth, LEAST_WIDTH) + RIGHT, height: top, shapes };
}

/** A group need not be a run of neighbouring lanes, so the rows go by group first. */
function inGroups(cells: LaneCell[]): LaneCell[][] {
  const groups = [...new Set(cells.map((cell) => cell.group))].sort((first, second) => first - second);
  return groups.map((group) => cells.filter((cell) => cell.group === group));
}

function headings({ columnKind, columnCount }: LaneMap, width: number): SVGElement[] {
  const labelled = Array.from(
    { length: Math.ceil(columnCount / COLUMNS_PER_LABEL) },
    (_, at) => at * COLUMNS_PER_LABEL,
  );
  return [
    element("text", { class: "axis", x: LEFT, y: 11 }, columnKind),
    element("text", { class: "axis end", x: LEFT - 6, y: TOP - 6 }, "lane"),
    element("text", { class: "axis end", x: width, y: TOP - 6 }, "offset"),
    ...labelled.map((column) => element("text", { x: LEFT + column * SIZE + 2, y: TOP - 6 }, String(column))),
  ];
}

function rules(columnCount: number, height: number): string {
  let path = "";
  for (let column = COLUMNS_PER_LABEL; column < columnCount; column += COLUMNS_PER_LABEL) {
    path += `M${column * SIZE} 0v${height}`;
  }
  return path;
}

function drawLane({ columnKind }: LaneMap, cell: LaneCell, row: number, width: number): SVGElement {
  const { lane, group, offset, columns, clashes } = cell;
  const touched = `${columnKind}${columns.length > 1 ? "s" : ""} ${columns.join(", ")}`;
  return element(
    "g",
    { class: "lane", "data-lane": lane, transform: `translate(0 ${row * SIZE})` },
    element(
      "title",
      {},
      `Lane ${lane}, in group ${group}: byte ${offset}, ${touched}${clashes ? ", clashes" : ""}`,
    ),
    element("rect", { class: "row", x: -LEFT, width: LEFT + width + RIGHT, height: SIZE }),
    element("text", { class: "end", x: -6, y: SIZE - 2.5 }, String(lane)),
    element("text", { class: "end", x: width + RIGHT, y: SIZE - 2.5 }, offset.toLocaleString("en")),
    ...columns.map((column) =>
      element(
        "g",
        {
          class: classes("cell", { clash: clashes }),
          "data-column": column,
          transform: `translate(${column * SIZE})`,
        },
        element("rect", { x: 1, y: 1, width: SIZE - 2, height: SIZE - 2 }),
        ...(clashes ? [element("path", { d: "M3 3l6 6m0-6l-6 6" })] : []),
      ),
    ),
  );
}
