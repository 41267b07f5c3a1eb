import assert from "node:assert/strict";
import { test } from "node:test";
import { type Environment, findServer, NoServerError } from "../src/discovery";

/** A machine with these programs. Every Python is recent unless its path has `old` in it. */
function machine(programs: string[], changes: Partial<Environment> = {}): Environment {
  return {
    serverSetting: {},
    pythonSetting: {},
    isTrusted: true,
    workspaceFolder: "/project",
    home: "/home/me",
    isWindows: false,
    searchPath: "/old:/bin",
    bundle: "/extension/bundled",
    isExecutable: (file) => Promise.resolve(programs.includes(file)),
    isRecentPython: (file) => Promise.resolve(!file.includes("old")),
    ...changes,
  };
}

async function commandOn(programs: string[], changes: Partial<Environment> = {}): Promise<string> {
  return (await findServer(machine(programs, changes))).command;
}

function advising(advice: RegExp) {
  return (error: unknown) => error instanceof NoServerError && advice.test(error.message);
}

const EVERYTHING = ["/opt/wavelens", "/project/tools/wavelens", "/bin/wavelens", "/bin/python3"];

test("the setting comes first", async () => {
  const launch = await findServer(machine(EVERYTHING, { serverSetting: { user: "/opt/wavelens" } }));
  assert.deepEqual(launch, { source: "setting", command: "/opt/wavelens", args: ["serve"] });
});

test("then PATH", async () => {
  const launch = await findServer(machine(EVERYTHING, { serverSetting: { user: " " } }));
  assert.deepEqual(launch, { source: "PATH", command: "/bin/wavelens", args: ["serve"] });
});

test("then the bundled copy, isolated, on the first Python that is recent enough", async () => {
  assert.deepEqual(await findServer(machine(["/old/python3", "/bin/python3"])), {
    source: "bundled",
    command: "/bin/python3",
    args: ["-I", "-S", "/extension/bundled", "serve"],
  });
  assert.equal(await commandOn(["/old/python3", "/bin/python3.12"]), "/bin/python3.12");
});

test("with no server, the message says what to do", async () => {
  await assert.rejects(commandOn(["/old/python3"]), advising(/Python 3\.11.*wavelens\.server\.python/));
  await assert.rejects(
    commandOn(["/bin/python3"], { bundle: undefined }),
    advising(/wavelens\.server\.path/),
  );
});

test("a wrong setting is reported, not passed over", async () => {
  const typo = { serverSetting: { user: "/typo" } };
  await assert.rejects(commandOn(EVERYTHING, typo), advising(/\/typo.*wavelens\.server\.path/));
  const old = { pythonSetting: { user: "/old/python3" } };
  await assert.rejects(commandOn(["/old/python3", "/bin/python3"], old), advising(/is not Python 3\.11/));
});

test("a setting can be a name, or start at the home or the workspace folder", async () => {
  for (const [user, expected] of [
    ["wavelens-dev", "/bin/wavelens-dev"],
    ["~/bin/wavelens", "/home/me/bin/wavelens"],
    ["${workspaceFolder}/tools/wavelens", "/project/tools/wavelens"],
    ["tools/wavelens", "/project/tools/wavelens"],
  ] as const) {
    assert.equal(await commandOn([expected], { serverSetting: { user } }), expected);
  }
});

test("only a trusted workspace chooses the server", async () => {
  const serverSetting = { user: "/opt/wavelens", workspace: "/project/tools/wavelens" };
  assert.equal(await commandOn(EVERYTHING, { serverSetting }), "/project/tools/wavelens");
  assert.equal(await commandOn(EVERYTHING, { serverSetting, isTrusted: false }), "/opt/wavelens");
});

test("only a trusted workspace chooses the Python", async () => {
  const programs = ["/project/python", "/bin/python3"];
  const pythonSetting = { workspace: "/project/python" };
  assert.equal(await commandOn(programs, { pythonSetting }), "/project/python");
  assert.equal(await commandOn(programs, { pythonSetting, isTrusted: false }), "/bin/python3");
});

test("an untrusted workspace cannot supply the program that the user's relative path names", async () => {
  for (const user of ["tools/wavelens", "${workspaceFolder}/tools/wavelens"]) {
    assert.equal(await commandOn(EVERYTHING, { serverSetting: { user }, isTrusted: false }), "/bin/wavelens");
  }
});

test("relative entries of PATH are not searched", async () => {
  const programs = ["wavelens", "tools/wavelens", "/bin/python3"];
  assert.equal(await commandOn(programs, { searchPath: ".::tools:/bin" }), "/bin/python3");
});

test("on Windows, programs end in .exe and entries of PATH can be quoted", async () => {
  const windows = { isWindows: true, searchPath: 'C:\\Windows;"C:\\My Tools"' };
  assert.equal(await commandOn(["C:\\My Tools\\wavelens.exe"], windows), "C:\\My Tools\\wavelens.exe");
  assert.equal(await commandOn(["C:\\Windows\\py.exe"], windows), "C:\\Windows\\py.exe");
});
