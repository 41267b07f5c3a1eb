/** What the extension asks of the machine's programs. */
import { execFile, type ExecFileOptions } from "node:child_process";
import { access, constants, lstat, stat } from "node:fs/promises";
import { promisify } from "node:util";
import { ISOLATED } from "./discovery";

const VERSION_PROBE = "import sys; print(sys.version_info >= (3, 11))";
const KIND_PROBE = "import importlib.machinery as m; print(m.EXTENSION_SUFFIXES[0].split('.')[1])";
const PROBE_TIMEOUT_MS = 30_000;

export async function isExecutable(file: string): Promise<boolean> {
  try {
    // The Microsoft Store's python.exe is an alias that cannot be followed.
    if (process.platform === "win32") return !(await lstat(file)).isDirectory();
    await access(file, constants.X_OK);
    return (await stat(file)).isFile();
  } catch {
    return false;
  }
}

/** If the program fails, the error's message has what it complained of. */
export async function outputOf(file: string, args: string[], options: ExecFileOptions): Promise<string> {
  const { stdout } = await promisify(execFile)(file, args, { ...options, windowsHide: true });
  return stdout.toString().trim();
}

function probe(python: string, code: string, cwd: string): Promise<string> {
  return outputOf(python, [...ISOLATED, "-c", code], { cwd, timeout: PROBE_TIMEOUT_MS });
}

export async function isRecentPython(python: string, cwd: string): Promise<boolean> {
  return (await probe(python, VERSION_PROBE, cwd).catch(() => "")) === "True";
}

/** What its compiled modules are built for, such as `cpython-312-x86_64-linux-gnu`. */
export function pythonKind(python: string, cwd: string): Promise<string> {
  return probe(python, KIND_PROBE, cwd);
}
