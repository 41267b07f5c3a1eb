import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../package.json";
import { clangOptions, llcOptions, serverSettings } from "../src/settings";

function sent(user: Record<string, unknown>, workspace: Record<string, unknown> = {}) {
  return serverSettings({
    inspect: (key) => ({ defaultValue: true, globalValue: user[key], workspaceValue: workspace[key] }),
  });
}

test("defaults are not sent, so that a wavelens.toml shows through", () => {
  assert.deepEqual(sent({ mcpu: "", waveSize: null }), { hints: {} });
});

test("the workspace overrides the user, also with false or null", () => {
  const user = { mcpu: "gfx942", waveSize: 64, "hints.floats": true };
  assert.deepEqual(sent(user, { waveSize: null, "hints.floats": false }), {
    mcpu: "gfx942",
    hints: { floats: false },
  });
});

test("every setting in the manifest that is not the client's own reaches the server", () => {
  const keys = Object.keys(manifest.contributes.configuration.properties).map((key) =>
    key.slice("wavelens.".length),
  );
  const { hints, ...rest } = sent(Object.fromEntries(keys.map((key) => [key, 1])));
  assert.deepEqual(
    [...Object.keys(rest), ...Object.keys(hints as object).map((key) => `hints.${key}`)],
    keys.filter((key) => !/^(server|trace|llc|clang)\./.test(key)),
  );
});

test("a workspace has no say in llc, and an untrusted one switches it off", () => {
  const configuration = {
    inspect: (key: string) => ({
      globalValue: key === "llc.path" ? "/mine" : undefined,
      workspaceValue: "theirs",
    }),
  };
  assert.deepEqual(llcOptions(configuration, true), { path: "/mine", enabled: true });
  assert.equal(llcOptions(configuration, false).enabled, false);
  assert.deepEqual(clangOptions(configuration), {});
  for (const [key, property] of Object.entries(manifest.contributes.configuration.properties)) {
    if (/^wavelens\.(llc|clang)\./.test(key)) assert.equal((property as { scope?: string }).scope, "machine");
  }
});
