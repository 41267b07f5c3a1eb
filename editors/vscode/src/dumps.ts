/** Shows what a pass changed in VS Code's diff editor, and steps from pass to pass. */
import * as vscode from "vscode";
import { GeneratedFiles } from "./generatedFiles";
import type { DumpDiff } from "./protocol";
import { isServed, type Place, type Server } from "./server";

const SCHEME = "wavelens-dump";
const NO_DUMP = "Put the cursor in a pass's dump that follows another dump of its functions.";

/** It holds all that is needed to ask for the text again, as VS Code does after a reload. */
function sideOf(dump: vscode.Uri, line: number, side: "before" | "after"): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${line}/${side}.ll`, query: dump.toString() });
}

async function placeOf(side: vscode.Uri): Promise<Place> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(side.query));
  return atLine(document, Number(side.path.split("/")[1]));
}

function atLine(document: vscode.TextDocument, line: number): Place {
  return { document, selection: new vscode.Selection(line, 0, line, 0) };
}

/** The diff of a dump that is on the screen, with its column. */
function shownDiff(): { after: vscode.Uri; viewColumn: vscode.ViewColumn } | undefined {
  const { activeTabGroup, all } = vscode.window.tabGroups;
  for (const { activeTab, viewColumn } of [activeTabGroup, ...all]) {
    const input = activeTab?.input;
    if (input instanceof vscode.TabInputTextDiff && input.modified.scheme === SCHEME) {
      return { after: input.modified, viewColumn };
    }
  }
  return undefined;
}

export class DumpDiffs {
  private readonly files = new GeneratedFiles(SCHEME, async (uri) => {
    const diff = await this.server.ask("wavelens/dumpDiff", await placeOf(uri));
    return diff?.[uri.path.endsWith("before.ll") ? "before" : "after"] ?? "; This dump is gone.";
  });

  constructor(private readonly server: Server) {}

  register(): vscode.Disposable {
    return this.files.register();
  }

  /** Of the dump at that place. As a preview, it takes the place of the one before. */
  async show(place: Place): Promise<void> {
    const { line, title } = await this.diffAt(place);
    const before = sideOf(place.document.uri, line, "before");
    const after = sideOf(place.document.uri, line, "after");
    // The dump may have been written again since these were last shown.
    for (const side of [before, after]) this.files.outdate(side);
    const viewColumn = shownDiff()?.viewColumn ?? vscode.ViewColumn.Beside;
    // It takes the focus, since only then does VS Code show the buttons that step.
    const options = { viewColumn, preview: true };
    await vscode.commands.executeCommand("vscode.diff", before, after, title, options);
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document !== place.document) continue;
      editor.selection = atLine(place.document, line).selection;
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
    }
  }

  /** To the next or previous pass that changed something, from the one shown, or else from the cursor. */
  async step(direction: "next" | "previous"): Promise<void> {
    const shown = shownDiff();
    const place = shown ? await placeOf(shown.after) : vscode.window.activeTextEditor;
    if (!place || !isServed(place.document)) throw new Error(NO_DUMP);
    const line = (await this.server.ask("wavelens/dumpSteps", place))?.[direction];
    if (typeof line === "number") return this.show(atLine(place.document, line));
    const which = direction === "next" ? "later" : "earlier";
    void vscode.window.showInformationMessage(`No ${which} pass changed anything.`);
  }

  private async diffAt(place: Place): Promise<DumpDiff> {
    const diff = await this.server.ask("wavelens/dumpDiff", place);
    if (!diff) throw new Error(NO_DUMP);
    return diff;
  }
}
