/** The panes that hold the latest comparison: one of machine code, and one of results. */
import * as vscode from "vscode";
import { GeneratedFiles } from "./generatedFiles";
import type { Comparison } from "./protocol";
import type { Server } from "./server";

const DIFF_SCHEME = "wavelens-diff";
const GONE = "This comparison was made before the window was reloaded. Ask for it again.";

export function showComparisons(server: Server): vscode.Disposable {
  const latest = new Map<string, string>();
  const files = new GeneratedFiles(DIFF_SCHEME, ({ path }) => Promise.resolve(latest.get(path) ?? GONE));
  const show = ({ title, message, diff, report }: Comparison) => {
    const path = diff === undefined ? "/Before and after.txt" : "/What the fix buys.diff";
    const uri = vscode.Uri.from({ scheme: DIFF_SCHEME, path });
    latest.set(path, report ? `${title}\n\n${report}` : `${title}\n${message}\n\n${diff ?? ""}`);
    files.outdate(uri);
    const open = vscode.window.visibleTextEditors.find(({ document }) => document.uri.scheme === DIFF_SCHEME);
    // Without details the message says it all, so no pane is opened for it.
    if (!(diff || report || open)) return;
    const viewColumn = open?.viewColumn ?? vscode.ViewColumn.Beside;
    void vscode.window.showTextDocument(uri, { viewColumn, preserveFocus: true });
  };
  return vscode.Disposable.from(files.register(), server.onDidCompare(show));
}
