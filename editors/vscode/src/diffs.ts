/** The pane that shows what a fix does to the machine code. It holds the latest comparison. */
import * as vscode from "vscode";
import { GeneratedFiles } from "./generatedFiles";
import type { Comparison } from "./protocol";
import type { Server } from "./server";

const DIFF_SCHEME = "wavelens-diff";
const GONE = "This comparison was made before the window was reloaded. Ask for it again.";

export function showComparisons(server: Server): vscode.Disposable {
  const uri = vscode.Uri.from({ scheme: DIFF_SCHEME, path: "/What the fix buys.diff" });
  let latest = GONE;
  const files = new GeneratedFiles(DIFF_SCHEME, () => Promise.resolve(latest));
  const show = ({ title, message, diff }: Comparison) => {
    latest = `${title}\n${message}\n\n${diff}`;
    files.outdate(uri);
    // Without a diff the message says it all, so no pane is opened for it.
    if (!diff) return;
    const open = vscode.window.visibleTextEditors.find(({ document }) => document.uri.scheme === DIFF_SCHEME);
    const viewColumn = open?.viewColumn ?? vscode.ViewColumn.Beside;
    void vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true });
  };
  return vscode.Disposable.from(files.register(), server.onDidCompare(show));
}
