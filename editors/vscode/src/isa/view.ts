/** The machine code beside the IR, as a read-only document. The cursor on each side marks the other. */
import * as vscode from "vscode";
import { urisInTabs } from "../editors";
import { GeneratedFiles } from "../generatedFiles";
import type { Source } from "../protocol";
import { atStartOf, type Place, type Server } from "../server";
import { Listing } from "./listing";

export const ISA_SCHEME = "wavelens-isa";

const NOT_COMPILED = "; There is no machine code to show. Run Wavelens: Compile.";

const MADE_BY_LLC = "madeByLlc:";

function viewOf(ir: vscode.Uri): vscode.Uri {
  // The manifest gives the language by these endings.
  const path = /\.ll(ir)?$/.test(ir.path) ? `${ir.path}.isa` : `${ir.path}.ll.isa`;
  return vscode.Uri.from({ scheme: ISA_SCHEME, path, query: ir.toString() });
}

/** The IR that a document is, or is the view of. */
export function irOf(uri: vscode.Uri): vscode.Uri {
  return uri.scheme === ISA_SCHEME ? vscode.Uri.parse(uri.query) : uri;
}

function editorsOf(uri: vscode.Uri): vscode.TextEditor[] {
  return vscode.window.visibleTextEditors.filter(
    ({ document }) => document.uri.toString() === uri.toString(),
  );
}

export class IsaView {
  private readonly files = new GeneratedFiles(ISA_SCHEME, (uri) => this.textOf(uri));
  /** By the URI of the IR. */
  private readonly listings = new Map<string, Listing>();
  /** The IR whose views this run of the server has filled. */
  private readonly filled = new Set<string>();
  private readonly linked = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("wavelens.linkedBackground"),
    borderColor: new vscode.ThemeColor("focusBorder"),
    borderStyle: "solid",
    borderWidth: "0 0 0 3px",
    overviewRulerColor: new vscode.ThemeColor("focusBorder"),
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });

  constructor(
    private readonly server: Server,
    private readonly state: vscode.Memento,
    private readonly compile: (place: Place) => Promise<boolean>,
  ) {}

  register(): vscode.Disposable {
    const refreshAll = () => {
      this.filled.clear();
      for (const { uri } of vscode.workspace.textDocuments)
        if (uri.scheme === ISA_SCHEME) this.files.outdate(uri);
    };
    return vscode.Disposable.from(
      this.files.register(),
      this.linked,
      this.server.onDidChangeIsa((ir) => this.files.outdate(viewOf(ir))),
      this.server.onDidStart(refreshAll),
      vscode.window.onDidChangeTextEditorSelection(() => this.link()),
      vscode.window.onDidChangeActiveTextEditor(() => this.link()),
      vscode.window.onDidChangeVisibleTextEditors(() => this.link()),
      vscode.workspace.onDidChangeTextDocument(
        ({ document }) => document.uri.scheme === ISA_SCHEME && this.link(),
      ),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        if (uri.scheme === ISA_SCHEME) this.listings.delete(irOf(uri).toString());
      }),
    );
  }

  private async textOf(uri: vscode.Uri): Promise<string> {
    // After a reload, the view may be restored before the IR is.
    const document = await vscode.workspace.openTextDocument(irOf(uri));
    const [place, key] = [atStartOf(document), document.uri.toString()];
    const isa = await this.server.ask("wavelens/isa", place);
    const isFirst = !this.filled.has(key) && urisInTabs().includes(uri.toString());
    if (isFirst || isa) this.filled.add(key);
    // The server has forgotten what llc made for a view that outlived it.
    const isLost = isa === null && isFirst && this.state.get<boolean>(MADE_BY_LLC + key) === true;
    if (isLost) void this.compile(place).then(() => this.files.outdate(uri));
    else if (isa) await this.state.update(MADE_BY_LLC + key, isa.isFromLlc || undefined);
    const listing = isa ? new Listing(isa) : undefined;
    if (listing) this.listings.set(key, listing);
    else this.listings.delete(key);
    if (isLost) return "; Compiling…";
    const failure = await this.server.ask("wavelens/compileFailure", place);
    if (failure && !listing) return `; There is no machine code to show.\n; ${failure.message}`;
    return listing?.text ?? NOT_COMPILED;
  }

  /** Opens the view at the function under the editor's cursor. */
  async show(editor: vscode.TextEditor): Promise<void> {
    const uri = viewOf(editor.document.uri);
    const row = (await this.server.ask("wavelens/isa", editor))?.row ?? 0;
    const viewColumn = editorsOf(uri)[0]?.viewColumn ?? vscode.ViewColumn.Beside;
    const selection = new vscode.Range(row, 0, row, 0);
    const options = { viewColumn, selection, preserveFocus: true, preview: false };
    const view = await vscode.window.showTextDocument(uri, options);
    view.revealRange(selection, vscode.TextEditorRevealType.AtTop);
    this.link();
  }

  sourceAt({ document, selection }: vscode.TextEditor): Source | undefined {
    return this.listings.get(irOf(document.uri).toString())?.sourceOf(selection.active.line);
  }

  /** Marks what goes with the cursor of the active editor, on both sides. */
  private link(): void {
    const active = vscode.window.activeTextEditor;
    for (const editor of vscode.window.visibleTextEditors) editor.setDecorations(this.linked, []);
    if (!active) return;
    const ir = irOf(active.document.uri);
    const listing = this.listings.get(ir.toString());
    const views = editorsOf(viewOf(ir));
    if (!listing || !views.length) return;
    const { start, end, active: cursor } = active.selection;
    const isInView = active.document.uri.scheme === ISA_SCHEME;
    const others = isInView ? listing.linesOf(cursor.line) : listing.rowsOf(start.line, end.line);
    if (others.length) this.mark(active, [cursor.line]);
    for (const editor of isInView ? editorsOf(ir) : views) this.mark(editor, others);
  }

  private mark(editor: vscode.TextEditor, lines: number[]): void {
    const ranges = lines.map((line) => new vscode.Range(line, 0, line, 0));
    editor.setDecorations(this.linked, ranges);
    const isInSight = (range: vscode.Range) =>
      editor.visibleRanges.some((visible) => visible.contains(range));
    if (editor !== vscode.window.activeTextEditor && ranges[0] && !ranges.some(isInSight)) {
      editor.revealRange(ranges[0], vscode.TextEditorRevealType.InCenter);
    }
  }
}
