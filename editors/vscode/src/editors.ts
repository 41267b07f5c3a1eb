/** Finds the editor that a command is meant for. */
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { explainFailure } from "./failures";
import { irOf } from "./isa/view";
import { isServed } from "./server";

/**
 * Makes a command of `run`. A lens, a link or a menu names the document, and may name a place for the cursor.
 * Otherwise it is the active document, or the IR of the active ISA view.
 */
export function inEditor(run: (editor: vscode.TextEditor) => unknown) {
  return async (uri?: vscode.Uri | string, place?: Partial<Position>): Promise<void> => {
    try {
      const editor = await editorFor(typeof uri === "string" ? vscode.Uri.parse(uri) : uri);
      if (!editor || !isServed(editor.document)) {
        void vscode.window.showInformationMessage("Open an LLVM IR file first.");
        return;
      }
      if (typeof place?.line === "number") {
        const cursor = new vscode.Position(place.line, place.character ?? 0);
        editor.selection = new vscode.Selection(cursor, cursor);
        editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
      }
      await run(editor);
    } catch (error) {
      // VS Code would show it in a modal dialog, as a failure of the extension.
      void explainFailure(error, uri);
    }
  };
}

async function editorFor(named: vscode.Uri | undefined): Promise<vscode.TextEditor | undefined> {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  const wanted = named ?? activeTextEditor?.document.uri;
  if (!wanted) return visibleTextEditors.find((editor) => isServed(editor.document));
  const ir = irOf(wanted);
  const visible = [activeTextEditor, ...visibleTextEditors].find(
    (editor) => editor?.document.uri.toString() === ir.toString(),
  );
  return visible ?? uncover(ir);
}

/** Brings the document's own tab to the front of its group, or opens one. */
function uncover(uri: vscode.Uri): Thenable<vscode.TextEditor> {
  const isItsTab = ({ input }: vscode.Tab) =>
    input instanceof vscode.TabInputText && input.uri.toString() === uri.toString();
  const group = vscode.window.tabGroups.all.find(({ tabs }) => tabs.some(isItsTab));
  const viewColumn = group?.viewColumn ?? vscode.ViewColumn.Beside;
  return vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true });
}

/** VS Code keeps a document open for a while after its tab has closed, so only this tells what the user has. */
export function urisInTabs(): string[] {
  return vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap(({ input }) => {
      if (input instanceof vscode.TabInputTextDiff) return [input.original, input.modified];
      return input instanceof vscode.TabInputText ? [input.uri] : [];
    })
    .map(String);
}
