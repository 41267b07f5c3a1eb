/** Draws two builds of a kernel side by side, with a row for each line of the source. */
import type { BuildComparison, Mix } from "../src/sources/protocol";
import { html } from "./elements";

const KINDS: Record<keyof Mix, string> = {
  matrix: "matrix",
  vector: "vector",
  scalar: "scalar",
  lds: "LDS",
  memory: "memory",
  waits: "waits",
  spills: "spills and reloads",
};

const figure = (count: number) => count.toLocaleString("en");
const total = (mix: Mix) => Object.values(mix).reduce((sum, count) => sum + count, 0);

export function drawComparison(comparison: BuildComparison, reveal: (line: number) => void): Element[] {
  const { labels, totals, lines } = comparison;
  const caption = html(
    "caption",
    {},
    html("div", {}, html("b", {}, "A"), ` ${labels[0]}`),
    html("div", {}, html("b", {}, "B"), ` ${labels[1]}`),
    "Machine instructions for each line. They are counted once, however often they run.",
  );
  const headings = ["Line", "A", "B", "Change", "Source, and what changed"].map((text, index) =>
    html("th", { scope: "col", class: index < 4 ? "number" : "" }, text),
  );
  const rows = lines.map(({ line, text, mixes, accesses }) => {
    const link = html("button", { class: "link" }, String(line + 1));
    link.addEventListener("click", () => reveal(line));
    return row(link, html("code", {}, text), mixes, changedAccesses(accesses));
  });
  const whole = row("", "The whole kernel", totals, []);
  return [caption, html("thead", {}, html("tr", {}, ...headings)), html("tbody", {}, ...rows, whole)];
}

function row(line: Element | string, source: Element | string, [a, b]: [Mix, Mix], more: string[]): Element {
  const change = total(b) - total(a);
  const kinds = (Object.keys(KINDS) as (keyof Mix)[]).filter((kind) => a[kind] !== b[kind]);
  const counts = kinds.map((kind) => `${KINDS[kind]} ${figure(a[kind])} → ${figure(b[kind])}`).join(", ");
  const details = [counts, ...more].filter(Boolean).map((text) => html("div", { class: "faint" }, text));
  const signed = change.toLocaleString("en", { signDisplay: "exceptZero" });
  return html(
    "tr",
    { class: details.length > 0 ? "changed" : "faint" },
    html("td", { class: "number" }, line),
    ...[figure(total(a)), figure(total(b)), change ? signed : ""].map((text) =>
      html("td", { class: "number" }, text),
    ),
    html("td", { class: "wraps" }, source, ...details),
  );
}

function changedAccesses([a, b]: [string[], string[]]): string[] {
  return [
    ...a.filter((each) => !b.includes(each)).map((each) => `A: ${each}`),
    ...b.filter((each) => !a.includes(each)).map((each) => `B: ${each}`),
  ];
}
