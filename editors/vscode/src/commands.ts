/** The commands that need no view of their own. */
import * as vscode from "vscode";
import { configuration, isServed, type Server } from "./server";

const NOTE_MS = 5000;

export async function fixAll(server: Server, { document }: vscode.TextEditor): Promise<void> {
  if (!(await server.execute("wavelens.applyAllFixes", document.uri.toString()))) {
    vscode.window.setStatusBarMessage("Wavelens: nothing to fix", NOTE_MS);
  }
}

export async function renumber(server: Server, editor: vscode.TextEditor): Promise<void> {
  if (!(await server.execute("wavelens.applyRenumbering", atCursor(editor)))) {
    vscode.window.setStatusBarMessage("Wavelens: the values are already in order", NOTE_MS);
  }
}

export async function toggleHints(server: Server): Promise<void> {
  const settings = configuration();
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const editor = [activeTextEditor, ...visibleTextEditors].find((each) => each && isServed(each.document));
  // Only the server knows whether a wavelens.toml has switched them off.
  const areOn =
    (await server.ask("wavelens/settings", editor))?.hints.enabled ?? settings.get("hints.enabled");
  const isSetByWorkspace = settings.inspect("hints.enabled")?.workspaceValue !== undefined;
  const level = vscode.ConfigurationTarget[isSetByWorkspace ? "Workspace" : "Global"];
  await settings.update("hints.enabled", !areOn, level);
}

export function atCursor({ document, selection: { active } }: vscode.TextEditor): object {
  return { uri: document.uri.toString(), position: { line: active.line, character: active.character } };
}
