/** The panel that shows the control-flow graph of the function under the cursor. */
import * as vscode from "vscode";
import type { FromGraph, Graph, ToGraph } from "../protocol";
import type { Server } from "../server";
import { NO_ANSWER, Panel } from "./panel";

const arrow = (id: string) =>
  `<marker id="${id}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8"
    markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`;

const BODY = `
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
  </ul>`;

export class GraphPanel extends Panel<ToGraph, FromGraph> {
  private graph?: Graph;

  constructor(server: Server, extension: vscode.Uri) {
    super(server, extension, { name: "graph", title: "Control Flow", body: BODY });
  }

  protected onCursor(isInOtherDocument: boolean): void {
    if (isInOtherDocument) this.graph = undefined;
    if (this.blockAtCursor() === undefined) this.refresher.schedule();
    this.post({ kind: "cursor", block: this.blockAtCursor() });
  }

  protected async refresh(token: vscode.CancellationToken): Promise<void> {
    const graph = await this.server.ask("wavelens/graph", this.editor, token);
    if (token.isCancellationRequested) return;
    this.graph = graph ?? undefined;
    if (graph) {
      this.post({ kind: "graph", graph });
      this.post({ kind: "cursor", block: this.blockAtCursor() });
    } else {
      const text = graph === null ? "Put the cursor in a function to see its control flow." : NO_ANSWER;
      this.post({ kind: "notice", text });
    }
  }

  protected override onMessage({ block }: FromGraph): void {
    const start = this.graph?.blocks[block]?.range.start;
    if (!start || !this.editor) return;
    const selection = new vscode.Range(start.line, start.character, start.line, start.character);
    const viewColumn = this.editor.viewColumn ?? vscode.ViewColumn.One;
    void vscode.window.showTextDocument(this.editor.document, { selection, viewColumn });
  }

  private blockAtCursor(): number | undefined {
    if (!this.graph || !this.editor) return undefined;
    const { line } = this.editor.selection.active;
    if (line < this.graph.range.start.line || line > this.graph.range.end.line) return undefined;
    return Math.max(
      0,
      this.graph.blocks.findLastIndex((block) => block.range.start.line <= line),
    );
  }
}
