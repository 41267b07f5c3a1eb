import assert from "node:assert/strict";
import { test } from "node:test";
import { Listing } from "../src/isa/listing";
import { withoutLinks } from "../src/messages";

const source = { uri: null, path: "k.py", line: 3, column: 0 };
const listing = new Listing({
  origin: "llc 22",
  isFromLlc: true,
  isStale: false,
  row: 0,
  rows: [0, 1, 2, 1].map((lineSet) => ({ text: "s_nop 0", lineSet, source: lineSet === 1 ? 0 : null })),
  lineSets: [[], [4, 9], [5]],
  sources: [source],
});

test("rows and lines lead to each other", () => {
  assert.deepEqual(listing.rowsOf(9, 9), [1, 3]);
  assert.deepEqual(listing.rowsOf(5, 8), [2]);
  assert.deepEqual(
    [0, 1, 7].map((row) => listing.linesOf(row)),
    [[], [4, 9], []],
  );
  assert.deepEqual(
    [0, 1].map((row) => listing.sourceOf(row)),
    [undefined, source],
  );
});

test("a path cannot become a link in a notification", () => {
  assert.doesNotMatch(withoutLinks("[a](command:b)/[c](https://d).py"), /\]\(/);
});
