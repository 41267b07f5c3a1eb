import assert from "node:assert/strict";
import { test } from "node:test";
import type { Target } from "../src/protocol";
import { targetItems } from "../src/targetItems";

const TARGET: Target = {
  cpu: "gfx1100",
  waveSize: 32,
  isAmdgpu: true,
  label: "gfx1100, wave32",
  provenance: "from a RUN line",
  isChosen: false,
  runLineCpus: ["gfx1100", "gfx942", "gfx1100", "no-such-gpu"],
  processors: [
    { name: "gfx900", waveSizes: [64] },
    { name: "gfx942", waveSizes: [64] },
    { name: "gfx1100", waveSizes: [32, 64] },
  ],
};

test("the GPUs of the RUN lines come first, once each, with every wave size", () => {
  assert.deepEqual(
    targetItems(TARGET).map(({ label }) => label),
    ["RUN lines", "gfx1100, wave32", "gfx1100, wave64", "gfx942, wave64", "Other GPUs", "gfx900, wave64"],
  );
});

test("without RUN lines, the current target comes first and is marked", () => {
  assert.deepEqual(targetItems({ ...TARGET, runLineCpus: [] })[1], {
    label: "gfx1100, wave32",
    description: "current",
    choice: { mcpu: "gfx1100", waveSize: 32 },
  });
});

test("a choice can be taken back", () => {
  const automatic = targetItems({ ...TARGET, isChosen: true }).find(({ label }) => label === "Automatic");
  assert.deepEqual(automatic?.choice, { mcpu: null, waveSize: null });
});
