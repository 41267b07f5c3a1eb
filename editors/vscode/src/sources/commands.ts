/** The commands of a Python, HIP or OpenCL file. */
import * as vscode from "vscode";
import { type Position, ResponseError } from "vscode-languageclient/node";
import { explainFailure } from "../failures";
import type { Server } from "../server";
import { placeIn, SourceDocuments } from "./documents";
import type { BuildChoice, IrOfLine } from "./protocol";
import { KernelsPanel } from "./table";

type Run = (document: vscode.TextDocument, line: number) => unknown;

export function registerSources(server: Server, extension: vscode.Uri): vscode.Disposable {
  const documents = new SourceDocuments(server);
  const table = new KernelsPanel(server, documents, extension);
  const commands: Record<string, Run> = {
    showIr: (document, line) => showIr(server, document, line),
    showSourceIsa: (document, line) => showIr(server, document, line, "wavelens.showIsa"),
    showSourceLaneMap: (document, line) => showIr(server, document, line, "wavelens.showLaneMap"),
    pickBuild: (document, line) => pickBuild(server, document, line),
    showKernels: (document) => table.show(document),
    compileSource: (document) => compile(server, document),
  };
  const registered = Object.entries(commands).map(([name, run]) =>
    vscode.commands.registerCommand(`wavelens.${name}`, inSource(documents, run)),
  );
  return vscode.Disposable.from(documents.register(), ...registered);
}

/** A lens or a link names the document and a place. Otherwise they are the active editor's. */
function inSource(documents: SourceDocuments, run: Run) {
  return async (uri?: vscode.Uri | string, place?: Partial<Position>): Promise<void> => {
    const editor = vscode.window.activeTextEditor;
    // A link's URI arrives with its escapes undone.
    const wanted = (
      typeof uri === "string" ? vscode.Uri.parse(uri) : (uri ?? editor?.document.uri)
    )?.toString();
    const document = vscode.workspace.textDocuments.find((each) => each.uri.toString() === wanted);
    if (!document || !documents.has(document)) {
      void vscode.window.showInformationMessage("Open a Triton, HIP or OpenCL file that has a kernel first.");
      return;
    }
    try {
      await run(document, place?.line ?? editor?.selection.active.line ?? 0);
    } catch (error) {
      void explainFailure(error);
    }
  };
}

/** The ISA view and the lane map follow a cursor in the IR, so that is opened for them too. */
async function showIr(server: Server, document: vscode.TextDocument, line: number, view?: string) {
  const ir = await server.request<IrOfLine | null>("wavelens/irOfLine", placeIn(document, line));
  if (!ir) throw new Error(`Line ${line + 1} became no code in any current build.`);
  const selection = new vscode.Range(ir.line, 0, ir.line, 0);
  const shown = vscode.window.visibleTextEditors.find((each) => each.document.languageId === "llvm");
  const viewColumn = shown?.viewColumn ?? vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(vscode.Uri.parse(ir.uri), { selection, viewColumn });
  if (view) await vscode.commands.executeCommand(view);
}

async function pickBuild(server: Server, document: vscode.TextDocument, line: number): Promise<void> {
  const { textDocument, position } = placeIn(document, line);
  const builds = await server.request<BuildChoice[]>("wavelens/builds", { textDocument, position });
  if (builds.length === 0) throw new Error("This kernel has no current build.");
  const items = builds.map(({ uri, label, figures, standing, isPicked }) => ({
    // A label may come from a file, and `$(name)` would be drawn as an icon.
    label: label.replaceAll("$(", "\\$("),
    description: [isPicked && "picked", standing !== "current" && standing].filter(Boolean).join(", "),
    detail: figures,
    build: uri,
  }));
  const all = { label: "All current builds", description: "with the figures of the newest", build: null };
  const chosen = await vscode.window.showQuickPick([all, ...items], { placeHolder: "Which build to show" });
  if (chosen) await server.execute("wavelens.setBuild", { ...textDocument, position, build: chosen.build });
}

async function compile(server: Server, document: vscode.TextDocument, mcpu?: string): Promise<void> {
  if (document.isDirty && !(await document.save())) return;
  const options = { location: vscode.ProgressLocation.Notification, title: "Compiling", cancellable: true };
  try {
    await vscode.window.withProgress(options, (_, token) =>
      server.execute("wavelens.compileSourceFile", { uri: document.uri.toString(), mcpu }, token),
    );
  } catch (error) {
    const gpus = error instanceof ResponseError && (error.data as { gpus?: string[] } | undefined)?.gpus;
    if (!gpus) throw error;
    const chosen = await vscode.window.showQuickPick(gpus, { placeHolder: "Which GPU to compile for" });
    if (chosen) await compile(server, document, chosen);
  }
}
