import assert from "node:assert/strict";
import { test } from "node:test";
import { withoutLexicalTokens } from "../src/tokens";

test("the tokens that stay keep their places", () => {
  const [comment, variable] = [0, 1];
  const tokens = [
    [0, 0, 9, comment, 0],
    [1, 2, 4, variable, 1], // 1:2
    [0, 7, 3, comment, 0],
    [0, 4, 2, variable, 0], // 1:13
    [0, 5, 3, comment, 0],
    [2, 2, 3, comment, 0],
    [0, 6, 2, variable, 0], // 3:8
  ];
  const kept = withoutLexicalTokens(Uint32Array.from(tokens.flat()), ["comment", "variable"]);
  assert.deepEqual(
    [...kept],
    [
      [1, 2, 4, variable, 1],
      [0, 11, 2, variable, 0],
      [2, 8, 2, variable, 0],
    ].flat(),
  );
});
