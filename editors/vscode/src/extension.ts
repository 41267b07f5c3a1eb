import * as vscode from "vscode";
import { GraphPanel } from "./graphPanel";
import { configuration, isServed, Server } from "./server";
import { pickTarget, showTargetInStatusBar } from "./target";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const commands = {
    fixAll: inEditor((editor) => server.fixAll(editor.document)),
    pickTarget: inEditor((editor) => pickTarget(server, editor)),
    showGraph: inEditor((editor) => GraphPanel.show(server, context.extensionUri, editor)),
    toggleHints,
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`wavelens.${name}`, run));
  }
  context.subscriptions.push(showTargetInStatusBar(server));
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A code lens or a menu names the document. Otherwise the command is for the active editor. */
function inEditor(run: (editor: vscode.TextEditor) => Promise<void> | void) {
  return async (uri?: vscode.Uri | string): Promise<void> => {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const named = [activeTextEditor, ...visibleTextEditors].find(
      (editor) => editor?.document.uri.toString() === uri?.toString(),
    );
    const editor = named ?? activeTextEditor;
    if (editor && isServed(editor.document)) await run(editor);
    else void vscode.window.showInformationMessage("Open an LLVM IR file first.");
  };
}

async function toggleHints(): Promise<void> {
  const settings = configuration();
  const isSetByWorkspace = settings.inspect("hints.enabled")?.workspaceValue !== undefined;
  const level = vscode.ConfigurationTarget[isSetByWorkspace ? "Workspace" : "Global"];
  await settings.update("hints.enabled", !settings.get("hints.enabled"), level);
}
