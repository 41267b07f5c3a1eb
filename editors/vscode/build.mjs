// Builds dist/. With --with-server, also puts the language server and its dependencies in bundled/.
import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import process from "node:process";
import { build } from "esbuild";

const common = { bundle: true, minify: true, target: "es2022", logLevel: "warning" };

async function buildScripts() {
  await build({
    ...common,
    entryPoints: ["src/extension.ts"],
    outdir: "dist",
    platform: "node",
    external: ["vscode"],
  });
  // A webview can start a worker only from a blob, so the worker's source goes in as a string.
  const worker = await build({ ...common, entryPoints: ["webview/worker.ts"], write: false });
  await build({
    ...common,
    entryPoints: ["graph", "kernels", "lanes"].flatMap((name) => [
      `webview/${name}.ts`,
      `webview/${name}.css`,
    ]),
    outdir: "dist",
    define: { WORKER_SOURCE: JSON.stringify(worker.outputFiles[0].text) },
  });
}

function collectLicences() {
  const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
  const notices = Object.entries(packages)
    .filter(([folder, { dev }]) => folder && !dev && existsSync(folder))
    .map(([folder, { version }]) => {
      const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      if (!file) throw new Error(`${folder} has no licence file`);
      const name = folder.split("node_modules/").at(-1);
      return `==== ${name} ${version}\n\n${readFileSync(join(folder, file), "utf8")}`;
    });
  const preface = "The licences of the server's Python packages are in bundled/*.dist-info.\n";
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", [preface, ...notices].join("\n"));
  copyFileSync("../../LICENSE", "LICENSE");
}

rmSync("dist", { recursive: true, force: true });
await buildScripts();
collectLicences();
if (process.argv.includes("--with-server")) {
  const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
  execFileSync(python, ["../../scripts/bundle_server.py"], { stdio: "inherit" });
}
