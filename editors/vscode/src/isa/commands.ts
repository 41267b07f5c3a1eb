/** The commands that lead from the IR to its source and to its machine code. */
import * as vscode from "vscode";
import { atCursor } from "../commands";
import { explainFailure, openSettings } from "../failures";
import { withoutLinks } from "../messages";
import type { Compilation } from "../protocol";
import type { Place, Server } from "../server";
import { ISA_SCHEME, type IsaView } from "./view";

const NOTE_MS = 10_000;

/** Says whether there is now code to show. */
export async function compile(server: Server, place: Place): Promise<boolean> {
  const options = {
    location: vscode.ProgressLocation.Notification,
    title: "Compiling with llc",
    cancellable: true,
  };
  const outcome = await vscode.window.withProgress(options, async (_, token) => {
    try {
      return (await server.execute("wavelens.compileDocument", atCursor(place), token)) as Compilation;
    } catch (error) {
      void explainFailure(error, place.document.uri);
      return undefined;
    }
  });
  if (!outcome) return false;
  const [error] = outcome.errors;
  if (!error) {
    vscode.window.setStatusBarMessage(outcome.message.replaceAll("$(", "\\$("), NOTE_MS);
    return true;
  }
  void vscode.window.showWarningMessage(withoutLinks(outcome.message), "Go to Line").then((answer) => {
    if (answer) void vscode.commands.executeCommand("wavelens.goToLine", place.document.uri, error.start);
  });
  return false;
}

/** Triton's cache needs no compiler, so llc runs only if there is no code, or none for this text. */
export async function showIsa(server: Server, view: IsaView, editor: vscode.TextEditor): Promise<void> {
  const isa = await server.ask("wavelens/isa", editor);
  if (isa) await view.show(editor);
  if (isa && !(isa.isStale && isa.isFromLlc)) return;
  if (await compile(server, editor)) await view.show(editor);
}

export async function goToSource(server: Server, view: IsaView, editor: vscode.TextEditor): Promise<void> {
  const isInView = editor.document.uri.scheme === ISA_SCHEME;
  const source = isInView ? view.sourceAt(editor) : await server.ask("wavelens/source", editor);
  if (!source) {
    void vscode.window.showInformationMessage("This line has no debug location that names a source line.");
  } else if (source.uri) {
    const selection = new vscode.Range(source.line, source.column, source.line, source.column);
    await vscode.window.showTextDocument(vscode.Uri.parse(source.uri), { selection });
  } else {
    const message = `This line comes from ${withoutLinks(source.path)}:${source.line + 1}, which is not on this machine.`;
    void vscode.window.showWarningMessage(message, "Map Its Folder").then((answer) => {
      if (answer) void openSettings("sourceMap");
    });
  }
}
