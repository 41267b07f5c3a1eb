/** The panel with a source file's builds, from which two can be compared. */
import { posix } from "node:path";
import * as vscode from "vscode";
import { NO_ANSWER, showPage } from "../panels/panel";
import { Refresher } from "../refresher";
import type { Server } from "../server";
import { placeIn, type SourceDocuments } from "./documents";
import type { BuildComparison, FromKernels, Kernels, ToKernels } from "./protocol";

const BODY = `
  <h1 id="title"></h1>
  <p id="remarks"></p>
  <div class="scrolls"><table id="builds" aria-labelledby="title"></table></div>
  <p id="notice" role="status"></p>
  <div class="scrolls"><table id="comparison" aria-label="Two builds, line by line"></table></div>`;
const PAGE = { name: "kernels", title: "Builds", body: BODY };

export class KernelsPanel {
  private panel?: vscode.WebviewPanel;
  private source?: vscode.TextDocument;
  private comparing?: vscode.CancellationTokenSource;
  private readonly refresher = new Refresher((token) => this.refresh(token));

  constructor(
    private readonly server: Server,
    private readonly documents: SourceDocuments,
    private readonly extension: vscode.Uri,
  ) {}

  show(source: vscode.TextDocument): void {
    this.source = source;
    if (this.panel) this.panel.reveal(undefined, true);
    else this.open();
    this.refresher.schedule();
  }

  private open(): void {
    const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
    const options = { retainContextWhenHidden: true };
    const panel = vscode.window.createWebviewPanel(`wavelens.${PAGE.name}`, PAGE.title, place, options);
    const subscriptions = vscode.Disposable.from(
      this.refresher,
      this.documents.onDidChangeBuilds(this.refresher.schedule),
      panel.webview.onDidReceiveMessage((message: FromKernels) => this.onMessage(message)),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      this.panel = this.source = undefined;
    });
    this.panel = panel;
    showPage(panel.webview, this.extension, PAGE);
  }

  private async refresh(token: vscode.CancellationToken): Promise<void> {
    const { source } = this;
    if (!source || source.isClosed) return;
    await this.answer(token, async () => {
      const kernels = await this.server.request<Kernels>("wavelens/kernels", placeIn(source), token);
      return { kind: "kernels", kernels, file: posix.basename(source.uri.path) };
    });
  }

  private async onMessage(message: FromKernels): Promise<void> {
    if (message === "ready") this.refresher.schedule();
    if (message === "ready" || !this.source) return;
    // The server lets go of a file whose tab is closed.
    const source = (this.source = await vscode.workspace.openTextDocument(this.source.uri));
    const isItsEditor = (editor: vscode.TextEditor) => editor.document === source;
    const viewColumn =
      vscode.window.visibleTextEditors.find(isItsEditor)?.viewColumn ?? vscode.ViewColumn.One;
    if (message.kind === "open") {
      await vscode.window.showTextDocument(vscode.Uri.parse(message.uri), { viewColumn });
    } else if (message.kind === "reveal") {
      const selection = new vscode.Range(message.line, 0, message.line, 0);
      await vscode.window.showTextDocument(source, { viewColumn, selection });
    } else {
      this.comparing?.cancel();
      const { token } = (this.comparing = new vscode.CancellationTokenSource());
      const parameters = { ...placeIn(source), builds: message.builds };
      await this.answer(token, async () => ({
        kind: "comparison",
        comparison: await this.server.request<BuildComparison>("wavelens/compareBuilds", parameters, token),
      }));
    }
  }

  private async answer(token: vscode.CancellationToken, ask: () => Promise<ToKernels>): Promise<void> {
    const message = await ask().catch((error: unknown) => ({
      kind: "notice",
      text: error instanceof Error ? error.message : NO_ANSWER,
    }));
    if (!token.isCancellationRequested) void this.panel?.webview.postMessage(message);
  }
}
