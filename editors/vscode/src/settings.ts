/** Reads the `wavelens` section without its defaults, which would hide the values in a wavelens.toml. */
import type { Setting } from "./discovery";

/** The part of `vscode.WorkspaceConfiguration` that is needed. */
export interface Configuration {
  inspect(
    key: string,
  ): { globalValue?: unknown; workspaceValue?: unknown; workspaceFolderValue?: unknown } | undefined;
}

const KEYS = [
  "mcpu",
  "waveSize",
  "workgroupSize",
  "llvmVersion",
  "select",
  "extendSelect",
  "ignore",
  "unsafeFixes",
  "fixTests",
  "sourceMap",
  "builds",
];
const HINT_KEYS = [
  "enabled",
  "sources",
  "branches",
  "loopExits",
  "immediates",
  "floats",
  "memory",
  "allValues",
];
const LLC_KEYS = ["path", "compileOnSave", "timeoutSeconds", "memoryMegabytes", "updateScripts"];

export function serverSettings(configuration: Configuration): Record<string, unknown> {
  return { ...explicit(configuration, "", KEYS), hints: explicit(configuration, "hints.", HINT_KEYS) };
}

/** Only the user's own values count, so that opening a folder cannot choose a program or make one run. */
function usersOwn(configuration: Configuration, prefix: string, keys: string[]): Record<string, unknown> {
  const values = keys.map((key) => [key, configuration.inspect(prefix + key)?.globalValue] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined));
}

export function llcOptions(configuration: Configuration, isTrusted: boolean): Record<string, unknown> {
  return { ...usersOwn(configuration, "llc.", LLC_KEYS), enabled: isTrusted };
}

export function clangOptions(configuration: Configuration): Record<string, unknown> {
  return usersOwn(configuration, "clang.", ["path", "flags"]);
}

export function programSetting(configuration: Configuration, key: string): Setting {
  const { globalValue, workspaceValue } = configuration.inspect(key) ?? {};
  const text = (value: unknown) => (typeof value === "string" ? value : undefined);
  return { user: text(globalValue), workspace: text(workspaceValue) };
}

function explicit(configuration: Configuration, prefix: string, keys: string[]): Record<string, unknown> {
  const values: Record<string, unknown> = {};
  for (const key of keys) {
    const { globalValue, workspaceValue, workspaceFolderValue } = configuration.inspect(prefix + key) ?? {};
    const value = [workspaceFolderValue, workspaceValue, globalValue].find((each) => each !== undefined);
    // The settings editor leaves an empty string behind when a field is cleared.
    if (value !== undefined && value !== null && value !== "") values[key] = value;
  }
  return values;
}
