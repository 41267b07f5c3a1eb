/** The status-bar item that shows the target, and the picker behind it. */
import * as vscode from "vscode";
import type { Target } from "./protocol";
import { Refresher } from "./refresher";
import { isServed, type Server } from "./server";
import { targetItems } from "./targetItems";

export function showTargetInStatusBar(server: Server): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 100);
  item.name = "Wavelens Target";
  const refresher = new Refresher(async (token) => {
    const editor = vscode.window.activeTextEditor;
    if (!editor || !isServed(editor.document)) {
      item.hide();
      return;
    }
    const target = await server.ask("wavelens/target", editor, token);
    if (token.isCancellationRequested) return;
    if (target) {
      item.text = `$(${target.isChosen ? "pinned" : "chip"}) ${target.label}`;
      item.tooltip = describe(target);
      item.command = "wavelens.pickTarget";
    } else if (!server.isRunning) {
      item.text = "$(warning) Wavelens";
      item.tooltip = "The server is not running. Click to start it.";
      item.command = "wavelens.restart";
    }
    item.show();
  });
  return vscode.Disposable.from(
    item,
    refresher,
    server.onDidChange(refresher.schedule),
    vscode.window.onDidChangeActiveTextEditor(refresher.schedule),
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (isServed(textEditor.document)) refresher.schedule();
    }),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (isServed(document)) refresher.schedule();
    }),
    // Fires when a document changes its language.
    vscode.workspace.onDidOpenTextDocument(refresher.schedule),
    // The only sign that the server has read a changed wavelens.toml.
    vscode.languages.onDidChangeDiagnostics(refresher.schedule),
  );
}

export async function pickTarget(server: Server, editor: vscode.TextEditor): Promise<void> {
  const ask = () => server.ask("wavelens/target", editor);
  const target = await ask();
  if (!target) throw new Error("The server did not answer. See Wavelens: Show Log.");
  if (!target.isAmdgpu) {
    void vscode.window.showInformationMessage(describe(target));
    return;
  }
  const items = targetItems(target).map((item) => ({
    ...item,
    kind: item.choice ? vscode.QuickPickItemKind.Default : vscode.QuickPickItemKind.Separator,
  }));
  const picked = await vscode.window.showQuickPick(items, {
    title: "Target for this file",
    placeHolder: describe(target),
  });
  if (!picked?.choice) return;
  await server.setTarget(editor.document, picked.choice);
  const result = await ask();
  if (result && picked.choice.mcpu && result.label !== picked.label) {
    void vscode.window.showInformationMessage(
      `This function is for ${result.label}: its own attributes outrank the choice.`,
    );
  }
}

function describe({ isAmdgpu, cpu, label, provenance }: Target): string {
  if (!isAmdgpu) return "This file is not for AMDGPU, so it gets syntax checks and navigation only.";
  if (!cpu) return "No GPU is known. Choose one to get the findings that depend on it.";
  return `${label}, ${provenance}`;
}
