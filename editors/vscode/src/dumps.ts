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

function diffTabs(): { tab: vscode.Tab; after: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap((tab) =>
      tab.input instanceof vscode.TabInputTextDiff && tab.input.modified.scheme === SCHEME
        ? [{ tab, after: tab.input.modified }]
        : [],
    );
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

  /** Of the dump at that place. It takes the place of any other such diff. */
  async show(place: Place): Promise<void> {
    const { line, title } = await this.diffAt(place);
    const before = sideOf(place.document.uri, line, "before");
    const after = sideOf(place.document.uri, line, "after");
    // The dump may have been written again since these were last shown.
    for (const side of [before, after]) this.files.outdate(side);
    const viewColumn = diffTabs()[0]?.tab.group.viewColumn ?? vscode.ViewColumn.Beside;
    // It takes the focus, since only then does VS Code show the buttons that step.
    const options = { viewColumn, preview: true };
    await vscode.commands.executeCommand("vscode.diff", before, after, title, options);
    const others = diffTabs().filter(({ tab }) => !tab.isActive);
    await vscode.window.tabGroups.close(
      others.map(({ tab }) => tab),
      true,
    );
    for (const editor of vscode.window.visibleTextEditors) {
      if (editor.document !== place.document) continue;
      editor.selection = atLine(place.document, line).selection;
      editor.revealRange(editor.selection, vscode.TextEditorRevealType.AtTop);
    }
  }

  /** To the next or previous pass that changed something, from the one shown, or else from the cursor. */
  async step(direction: "next" | "previous"): Promise<void> {
    const [shown] = diffTabs();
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
