/** What server discovery asks of the machine. */
import { execFile } from "node:child_process";
import { access, constants, lstat, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { ISOLATED } from "./discovery";

const VERSION_PROBE = "import sys; print(sys.version_info >= (3, 11))";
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

export function isRecentPython(file: string, cwd = dirname(file)): Promise<boolean> {
  return new Promise<boolean>((resolve) => {
    const options = { cwd, timeout: PROBE_TIMEOUT_MS, windowsHide: true };
    execFile(file, [...ISOLATED, "-c", VERSION_PROBE], options, (error, output) => {
      resolve(!error && output.trim() === "True");
    });
  }).catch(() => false);
}
