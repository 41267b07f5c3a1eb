/** Decides which server to run: the setting's, the one on PATH, or the bundled copy. */
import * as path from "node:path";

export interface Setting {
  user?: string;
  workspace?: string;
}

export interface Environment {
  serverSetting: Setting;
  pythonSetting: Setting;
  isTrusted: boolean;
  workspaceFolder?: string;
  home: string;
  isWindows: boolean;
  searchPath: string;
  /** The folder of the bundled server, if this build has one. */
  bundle?: string;
  isExecutable(file: string): Promise<boolean>;
  isRecentPython(file: string): Promise<boolean>;
}

export interface Launch {
  source: "setting" | "PATH" | "bundled";
  command: string;
  args: string[];
}

/** Its message tells the user what to do. */
export class NoServerError extends Error {}

/** Keeps the current folder, PYTHONPATH and installed packages out of the bundled server's imports. */
export const ISOLATED = ["-I", "-S"];

// The plain `python3` of a long-term distribution is often too old, with a newer one installed beside it.
const PYTHON_NAMES = ["python3", "python", "py", ...[15, 14, 13, 12, 11].map((minor) => `python3.${minor}`)];

export async function findServer(environment: Environment): Promise<Launch> {
  const configured = await configuredProgram("path", environment.serverSetting, environment);
  if (configured) return { source: "setting", command: configured, args: ["serve"] };
  const [installed] = await findOnPath("wavelens", environment);
  if (installed) return { source: "PATH", command: installed, args: ["serve"] };
  if (!environment.bundle) {
    throw new NoServerError("Wavelens found no server. Put wavelens on PATH, or set wavelens.server.path.");
  }
  const python = await findPython(environment);
  return { source: "bundled", command: python, args: [...ISOLATED, environment.bundle, "serve"] };
}

async function findPython(environment: Environment): Promise<string> {
  const configured = await configuredProgram("python", environment.pythonSetting, environment);
  if (configured) {
    if (await environment.isRecentPython(configured)) return configured;
    throw new NoServerError(
      `${configured} is not Python 3.11 or later. Correct or clear wavelens.server.python.`,
    );
  }
  for (const name of PYTHON_NAMES) {
    for (const python of await findOnPath(name, environment)) {
      if (await environment.isRecentPython(python)) return python;
    }
  }
  throw new NoServerError(
    "Wavelens needs Python 3.11 or later, and found none on PATH. Install it, or name one in wavelens.server.python.",
  );
}

async function configuredProgram(
  key: string,
  setting: Setting,
  environment: Environment,
): Promise<string | undefined> {
  const { isTrusted, workspaceFolder, home } = environment;
  const paths = pathsOf(environment);
  const value = ((isTrusted ? setting.workspace : undefined) ?? setting.user)?.trim();
  if (!value) return undefined;
  const expanded = value.replace(/^~(?=[\\/])/, () => home).replace(/^\$\{workspaceFolder\}/, ".");
  let found: string | undefined;
  if (paths.basename(expanded) === expanded) {
    [found] = await findOnPath(expanded, environment);
  } else if (paths.isAbsolute(expanded)) {
    found = await asExecutable(paths.normalize(expanded), environment);
  } else if (isTrusted && workspaceFolder) {
    found = await asExecutable(paths.join(workspaceFolder, expanded), environment);
  } else {
    // Even in the user's own settings, a relative path would let the workspace supply the program.
    return undefined;
  }
  if (found) return found;
  throw new NoServerError(`Wavelens cannot run ${value}. Correct or clear wavelens.server.${key}.`);
}

/** Unlike a shell, never looks in the current folder or in a relative entry of PATH. */
async function findOnPath(name: string, environment: Environment): Promise<string[]> {
  const paths = pathsOf(environment);
  const folders = environment.searchPath
    .split(paths.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1"))
    .filter((folder) => paths.isAbsolute(folder));
  const found = await Promise.all(folders.map((each) => asExecutable(paths.join(each, name), environment)));
  return [...new Set(found.filter((file) => file !== undefined))];
}

async function asExecutable(file: string, environment: Environment): Promise<string | undefined> {
  const complete = environment.isWindows && !/\.exe$/i.test(file) ? `${file}.exe` : file;
  return (await environment.isExecutable(complete)) ? complete : undefined;
}

function pathsOf(environment: Environment): typeof path.posix {
  return environment.isWindows ? path.win32 : path.posix;
}
