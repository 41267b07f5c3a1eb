/** The panel that shows the control-flow graph of the function under the cursor. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import type { FromWebview, Graph, ToWebview } from "./protocol";
import { Refresher } from "./refresher";
import { isServed, type Server } from "./server";

export class GraphPanel {
  private static current?: GraphPanel;
  private readonly panel: vscode.WebviewPanel;
  private readonly refresher = new Refresher((isStale) => this.refresh(isStale));
  private graph?: Graph;

  static show(server: Server, extension: vscode.Uri, editor: vscode.TextEditor): void {
    GraphPanel.current ??= new GraphPanel(server, extension, editor);
    GraphPanel.current.panel.reveal(undefined, true);
    GraphPanel.current.follow(editor);
  }

  private constructor(
    private readonly server: Server,
    extension: vscode.Uri,
    private editor: vscode.TextEditor,
  ) {
    const assets = vscode.Uri.joinPath(extension, "dist");
    this.panel = vscode.window.createWebviewPanel(
      "wavelens.graph",
      "Control Flow",
      { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
      { enableScripts: true, localResourceRoots: [assets], retainContextWhenHidden: true },
    );
    const subscriptions = vscode.Disposable.from(
      this.refresher,
      server.onDidChange(this.refresher.schedule),
      this.panel.onDidChangeViewState(this.refresher.schedule),
      this.panel.webview.onDidReceiveMessage((message: FromWebview) => {
        if (message.kind === "reveal") void this.reveal(message.block);
        else this.refresher.schedule();
      }),
      vscode.window.onDidChangeActiveTextEditor((active) => active && this.follow(active)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.onChanged(document)),
      vscode.workspace.onDidCloseTextDocument((document) => this.onChanged(document)),
    );
    this.panel.onDidDispose(() => {
      subscriptions.dispose();
      GraphPanel.current = undefined;
    });
    this.panel.webview.html = page(this.panel.webview, assets);
  }

  private onChanged(document: vscode.TextDocument): void {
    if (document === this.editor.document) this.refresher.schedule();
  }

  private follow(editor: vscode.TextEditor): void {
    if (!isServed(editor.document)) return;
    const isSameDocument = editor.document === this.editor.document;
    this.editor = editor;
    if (!isSameDocument) this.graph = undefined;
    if (this.blockAtCursor() === undefined) this.refresher.schedule();
    this.post({ kind: "cursor", block: this.blockAtCursor() });
  }

  private async refresh(isStale: () => boolean): Promise<void> {
    if (!this.panel.visible) return;
    const { document, selection } = this.editor;
    const graph = document.isClosed
      ? null
      : await this.server.ask("wavelens/graph", document, selection.active);
    if (isStale()) return;
    this.graph = graph ?? undefined;
    if (graph) {
      this.post({ kind: "graph", graph });
      this.post({ kind: "cursor", block: this.blockAtCursor() });
    } else if (graph === null) {
      this.post({ kind: "notice", text: "Put the cursor in a function to see its control flow." });
    } else {
      this.post({ kind: "notice", text: "The server did not answer. See Wavelens: Show Log." });
    }
  }

  private blockAtCursor(): number | undefined {
    const { line } = this.editor.selection.active;
    if (!this.graph || line < this.graph.range.start.line || line > this.graph.range.end.line)
      return undefined;
    return Math.max(
      0,
      this.graph.blocks.findLastIndex((block) => block.range.start.line <= line),
    );
  }

  private async reveal(block: number): Promise<void> {
    const start = this.graph?.blocks[block]?.range.start;
    if (!start) return;
    const selection = new vscode.Range(start.line, start.character, start.line, start.character);
    const viewColumn = this.editor.viewColumn ?? vscode.ViewColumn.One;
    await vscode.window.showTextDocument(this.editor.document, { selection, viewColumn });
  }

  private post(message: ToWebview): void {
    void this.panel.webview.postMessage(message);
  }
}

/** Holds nothing from the user's file: that arrives by message, and is only ever set as text. */
function page(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; worker-src blob:`;
  const arrow = (id: string) =>
    `<marker id="${id}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8"
      markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset("graph.css")}">
</head>
<body>
  <header>
    <h1 id="function"></h1>
    <span id="summary"></span>
    <button id="zoom-out" title="Zoom out" aria-label="Zoom out">&minus;</button>
    <button id="zoom-in" title="Zoom in" aria-label="Zoom in">+</button>
    <button id="fit" title="Show the whole graph">Fit</button>
  </header>
  <main>
    <svg id="canvas" aria-label="Control-flow graph">
      <defs>${arrow("arrow")}${arrow("divergent-arrow")}</defs>
      <g id="scene"></g>
    </svg>
    <p id="notice" role="status" hidden></p>
  </main>
  <ul id="legend" aria-label="Legend">
    <li class="branch">divergent branch</li>
    <li class="join">lanes rejoin</li>
    <li class="cycle">loop</li>
    <li class="cycle divergent">loop with a divergent exit</li>
    <li class="back">back edge</li>
  </ul>
  <script nonce="${nonce}" src="${asset("graph.js")}"></script>
</body>
</html>`;
}
