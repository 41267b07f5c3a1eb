/** The commands that need no view of their own. */
import * as vscode from "vscode";
import { configuration, isServed, type Place, type Server } from "./server";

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
  const areOn = async () =>
    (await server.ask("wavelens/settings", editor))?.hints.enabled ?? configuration().get("hints.enabled");
  const wanted = !(await areOn());
  const isSetByWorkspace = settings.inspect("hints.enabled")?.workspaceValue !== undefined;
  const level = vscode.ConfigurationTarget[isSetByWorkspace ? "Workspace" : "Global"];
  // A setting that is left behind would outrank every wavelens.toml, so toggling back removes it.
  await settings.update("hints.enabled", undefined, level);
  if ((await areOn()) !== wanted) await settings.update("hints.enabled", wanted, level);
}

export function atCursor({ document, selection: { active } }: Place): object {
  return { uri: document.uri.toString(), position: { line: active.line, character: active.character } };
}
