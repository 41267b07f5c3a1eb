/** Which rows of the machine code go with which lines of the IR. */
import type { Isa, Source } from "../protocol";

export class Listing {
  constructor(readonly isa: Isa) {}

  get text(): string {
    return this.isa.rows.map((row) => row.text).join("\n");
  }

  linesOf(row: number): number[] {
    return this.isa.lineSets[this.isa.rows[row]?.lineSet ?? -1] ?? [];
  }

  /** The rows that may come from any line from `first` to `last`. */
  rowsOf(first: number, last: number): number[] {
    const matches = this.isa.lineSets.map((lines) => lines.some((line) => first <= line && line <= last));
    return this.isa.rows.flatMap(({ lineSet }, row) => (matches[lineSet] ? [row] : []));
  }

  sourceOf(row: number): Source | undefined {
    return this.isa.sources[this.isa.rows[row]?.source ?? -1];
  }
}
