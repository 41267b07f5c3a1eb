import assert from "node:assert/strict";
import { test } from "node:test";
import { hasKernel } from "../src/sources/kernels";
import type { KernelRow } from "../src/sources/protocol";
import { sortedGroups } from "../webview/kernelRows";

void test("only a file with a kernel is served", () => {
  const has = (path: string, text: string) => hasKernel(path, () => text);
  assert.ok(has("/k.py", "import triton\n\n@triton.jit\ndef k(): pass"));
  assert.ok(has("/k.py", "from triton import jit\nclass A:\n    @jit(debug=True)\n    def k(): pass"));
  assert.ok(has("/k.hip", "__global__ void k() {}") && has("/k.cl", "kernel void k() {}"));
  assert.ok(!has("/k.py", "import numba\n@numba.jit\ndef k(): pass"));
  assert.ok(!has("/k.c", "/* The kernel calls this. */ void f(void);"));
  assert.ok(!hasKernel("/notes.md", () => assert.fail("its text was read")));
});

void test("builds are sorted by number within their kernel, with unknown figures last", () => {
  const figures: [string, number | null][] = [
    ["a", 100],
    ["a", null],
    ["b", 7],
    ["a", 20],
  ];
  const rows = figures.map(([name, vgprs]) => ({ function: name, vgprs }) as KernelRow);
  const sorted = (isDescending: boolean) =>
    sortedGroups(rows, { column: "vgprs", isDescending }).map((group) => group.map((row) => row.vgprs));
  assert.deepEqual(sorted(false), [[20, 100, null], [7]]);
  assert.deepEqual(sorted(true), [[100, 20, null], [7]]);
});
