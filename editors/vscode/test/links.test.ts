import assert from "node:assert/strict";
import { test } from "node:test";
import { withLineCommands } from "../src/links";

test("a link into a document that is not on disk becomes a command", () => {
  const markdown = withLineCommands("see [line 3](untitled:Untitled-1#L3).", "untitled:a(b)");
  const [, query = ""] = /^see \[line 3\]\(command:wavelens\.goToLine\?([^()]*)\)\.$/.exec(markdown) ?? [];
  assert.deepEqual(JSON.parse(decodeURIComponent(query)), ["untitled:a(b)", { line: 2, character: 0 }]);
});

test("links to files, and text that the server has escaped, stay as they are", () => {
  for (const text of ["[line 3](file:///a.ll#L3)", "\\[x\\](untitled:a#L1)"]) {
    assert.equal(withLineCommands(text, "untitled:a"), text);
  }
});
