/** The panel that shows what each lane does on the line under the cursor: where it goes, and what it holds. */
import { posix } from "node:path";
import type * as vscode from "vscode";
import { explainFailure } from "../failures";
import type { FromLaneMap, ToLaneMap } from "../protocol";
import type { Server } from "../server";
import { NO_ANSWER, Panel } from "./panel";

const NO_ACCESS =
  "Put the cursor on a load, a store or an atomic to see where its lanes go. " +
  "After a run, any line shows its values.";

const BODY = `
  <p id="notice" class="words" role="status" hidden></p>
  <article id="access" hidden>
    <header class="words">
    <p id="place"></p>
    <h1 id="title"></h1>
    <p id="choice">
      <label>Wave <select id="wave"></select></label>
      <label id="passes">Pass <input id="pass" type="number" min="1" required> <span id="count"></span></label>
    </p>
    <p id="summary"></p>
    <div id="overlap"></div>
    <ul id="legend" aria-label="Legend">
      <li><svg viewBox="0 0 12 12"><g class="cell"><rect x="1" y="1" width="10" height="10"/></g></svg>touched</li>
      <li>
        <svg viewBox="0 0 12 12">
          <g class="cell clash"><rect x="1" y="1" width="10" height="10"/><path d="M3 3l6 6m0-6l-6 6"/></g>
        </svg><span id="clash"></span>
      </li>
    </ul>
    </header>
    <table id="map"></table>
    <table id="values" aria-label="Values in the run"></table>
    <ul id="assumptions" class="words" aria-label="Assumptions"></ul>
  </article>`;

export class LaneMapPanel extends Panel<ToLaneMap, FromLaneMap> {
  private line?: number;

  constructor(server: Server, extension: vscode.Uri) {
    super(server, extension, { name: "lanes", title: "Lane Map", body: BODY });
  }

  protected override onMessage(choice: FromLaneMap): void {
    const uri = this.editor?.document.uri.toString();
    this.server.execute("wavelens.chooseWave", { uri, ...choice }).catch(explainFailure);
  }

  protected onCursor(isInOtherDocument: boolean): void {
    const line = this.editor?.selection.active.line;
    if (isInOtherDocument || line !== this.line) this.refresher.schedule();
    this.line = line;
  }

  protected async refresh(token: vscode.CancellationToken): Promise<void> {
    const map = await this.server.ask("wavelens/laneMap", this.editor, token);
    if (token.isCancellationRequested) return;
    if (map) this.post({ kind: "map", map, file: posix.basename(this.editor?.document.uri.path ?? "") });
    else this.post({ kind: "notice", text: map === null ? NO_ACCESS : NO_ANSWER });
  }
}
