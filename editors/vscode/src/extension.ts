import * as vscode from "vscode";
import { fixAll, renumber, toggleHints } from "./commands";
import { GraphPanel } from "./panels/graph";
import { isServed, Server } from "./server";
import { pickTarget, showTargetInStatusBar } from "./target";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const graph = new GraphPanel(server, context.extensionUri);
  const commands = {
    fixAll: inEditor((editor) => fixAll(server, editor)),
    renumber: inEditor((editor) => renumber(server, editor)),
    pickTarget: inEditor((editor) => pickTarget(server, editor)),
    showGraph: inEditor((editor) => graph.show(editor)),
    toggleHints: () => toggleHints(server),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`wavelens.${name}`, run));
  }
  context.subscriptions.push(showTargetInStatusBar(server), graph.register());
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
    try {
      if (editor && isServed(editor.document)) await run(editor);
      else void vscode.window.showInformationMessage("Open an LLVM IR file first.");
    } catch (error) {
      // VS Code would show it in a modal dialog, as a failure of the extension.
      void vscode.window.showWarningMessage(error instanceof Error ? error.message : String(error));
    }
  };
}
