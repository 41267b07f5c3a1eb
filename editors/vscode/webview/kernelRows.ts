/** The columns of the table of builds, and the order of its rows. */
import type { KernelRow } from "../src/sources/protocol";

export const COLUMNS = {
  build: "Build",
  gpu: "GPU",
  differences: "Differences",
  vgprs: "VGPRs",
  sgprs: "SGPRs",
  spilled: "Spilled",
  lds: "LDS",
  occupancy: "Occupancy",
  limitedBy: "Limited by",
};

export type Column = keyof typeof COLUMNS;

export interface Order {
  column: Column;
  isDescending: boolean;
}

/** The builds of each kernel stay together, and an unknown figure comes last either way. */
export function sortedGroups(rows: KernelRow[], order?: Order): KernelRow[][] {
  const groups = new Map<string, KernelRow[]>();
  for (const row of rows) {
    const group = groups.get(row.function) ?? [];
    group.push(row);
    groups.set(row.function, group);
  }
  return [...groups.values()].map((group) => (order ? group.sort((a, b) => compare(a, b, order)) : group));
}

function compare(one: KernelRow, other: KernelRow, { column, isDescending }: Order): number {
  const [a, b] = [one[column], other[column]];
  if (a === b) return 0;
  if (a === null || b === null) return a === null ? 1 : -1;
  const ascending = String(a).localeCompare(String(b), "en", { numeric: true });
  return isDescending ? -ascending : ascending;
}
