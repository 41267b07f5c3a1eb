import * as vscode from "vscode";
import { fixAll, renumber, toggleHints } from "./commands";
import { compile, goToSource, showComparisons, showIsa } from "./isa/commands";
import { irOf, ISA_SCHEME, IsaView } from "./isa/view";
import { reasonOf } from "./messages";
import { GraphPanel } from "./panels/graph";
import { LaneMapPanel } from "./panels/lanes";
import { isServed, Server } from "./server";
import { pickTarget, showTargetInStatusBar } from "./target";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const graph = new GraphPanel(server, context.extensionUri);
  const lanes = new LaneMapPanel(server, context.extensionUri);
  const isa = new IsaView(server);
  const commands = {
    fixAll: inEditor((editor) => fixAll(server, editor)),
    renumber: inEditor((editor) => renumber(server, editor)),
    pickTarget: inEditor((editor) => pickTarget(server, editor)),
    showGraph: inEditor((editor) => graph.show(editor)),
    showLaneMap: inEditor((editor) => lanes.show(editor)),
    compile: inEditor((editor) => compile(server, editor)),
    showIsa: inEditor((editor) => showIsa(server, isa, editor)),
    goToSource: () => {
      const editor = vscode.window.activeTextEditor;
      const go = (from: vscode.TextEditor) => goToSource(server, isa, from);
      return editor?.document.uri.scheme === ISA_SCHEME ? go(editor) : inEditor(go)();
    },
    toggleHints: () => toggleHints(server),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`wavelens.${name}`, run));
  }
  context.subscriptions.push(
    showTargetInStatusBar(server),
    graph.register(),
    lanes.register(),
    isa.register(),
    showComparisons(server),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

/** A code lens or a menu names the document. Otherwise it is the active one, or the IR of an ISA view. */
function inEditor(run: (editor: vscode.TextEditor) => unknown) {
  return async (uri?: vscode.Uri | string): Promise<void> => {
    const { activeTextEditor, visibleTextEditors } = vscode.window;
    const wanted = uri ?? activeTextEditor?.document.uri;
    const ir = typeof wanted === "string" ? wanted : wanted && irOf(wanted).toString();
    const named = [activeTextEditor, ...visibleTextEditors].find(
      (editor) => editor?.document.uri.toString() === ir,
    );
    const editor = named ?? activeTextEditor;
    try {
      if (editor && isServed(editor.document)) await run(editor);
      else void vscode.window.showInformationMessage("Open an LLVM IR file first.");
    } catch (error) {
      // VS Code would show it in a modal dialog, as a failure of the extension.
      void vscode.window.showWarningMessage(reasonOf(error));
    }
  };
}
