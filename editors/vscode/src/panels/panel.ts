/** A webview beside the editor that follows the cursor, and comes back when the window is reloaded. */
import { randomUUID } from "node:crypto";
import * as vscode from "vscode";
import { Refresher } from "../refresher";
import { isServed, type Server } from "../server";

export const NO_ANSWER = "The server did not answer. See Wavelens: Show Log.";

export interface Page {
  /** Of its view type, `wavelens.NAME`, and of its script and style sheet in dist/. */
  name: string;
  title: string;
  /** Holds nothing from the user's file: that arrives by message, and is only ever set as text. */
  body: string;
}

export abstract class Panel<Outgoing, Incoming> {
  protected editor?: vscode.TextEditor;
  protected readonly refresher = new Refresher(async (token) => {
    if (this.panel?.visible) await this.refresh(token);
  });
  private panel?: vscode.WebviewPanel;

  constructor(
    protected readonly server: Server,
    private readonly extension: vscode.Uri,
    private readonly page: Page,
  ) {}

  register(): vscode.Disposable {
    return vscode.window.registerWebviewPanelSerializer(`wavelens.${this.page.name}`, {
      deserializeWebviewPanel: (panel) => {
        if (this.panel) panel.dispose();
        else this.adopt(panel);
        return Promise.resolve();
      },
    });
  }

  show(editor: vscode.TextEditor): void {
    if (this.panel) this.panel.reveal(undefined, true);
    else {
      const place = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      const { name, title } = this.page;
      const options = { retainContextWhenHidden: true };
      this.adopt(vscode.window.createWebviewPanel(`wavelens.${name}`, title, place, options));
    }
    this.follow(editor);
  }

  /** Asks the server, and posts what the page should show. */
  protected abstract refresh(token: vscode.CancellationToken): Promise<void>;

  protected abstract onCursor(isInOtherDocument: boolean): void;

  protected onMessage?(message: Incoming): void;

  protected post(message: Outgoing): void {
    void this.panel?.webview.postMessage(message);
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    const { schedule } = this.refresher;
    const onChanged = (document: vscode.TextDocument) => document === this.editor?.document && schedule();
    // After a reload the panel may be back before the editors are, and may have the focus itself.
    const findEditor = () => {
      const { activeTextEditor, visibleTextEditors } = vscode.window;
      const found = [activeTextEditor, ...visibleTextEditors].find((each) => each && isServed(each.document));
      if (found && !(this.editor && visibleTextEditors.includes(this.editor))) this.follow(found);
    };
    const subscriptions = vscode.Disposable.from(
      this.refresher,
      this.server.onDidChange(schedule),
      panel.onDidChangeViewState(schedule),
      panel.webview.onDidReceiveMessage((message: Incoming | "ready") =>
        message === "ready" ? schedule() : this.onMessage?.(message),
      ),
      vscode.window.onDidChangeVisibleTextEditors(findEditor),
      vscode.window.onDidChangeActiveTextEditor((active) => active && this.follow(active)),
      vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => this.follow(textEditor)),
      vscode.workspace.onDidChangeTextDocument(({ document }) => onChanged(document)),
      vscode.workspace.onDidCloseTextDocument(onChanged),
    );
    panel.onDidDispose(() => {
      subscriptions.dispose();
      this.panel = this.editor = undefined;
    });
    showPage(panel.webview, this.extension, this.page);
    findEditor();
  }

  private follow(editor: vscode.TextEditor): void {
    if (!isServed(editor.document)) return;
    const isInOtherDocument = editor.document !== this.editor?.document;
    this.editor = editor;
    this.onCursor(isInOtherDocument);
  }
}

export function showPage(webview: vscode.Webview, extension: vscode.Uri, page: Page): void {
  const assets = vscode.Uri.joinPath(extension, "dist");
  webview.options = { enableScripts: true, localResourceRoots: [assets] };
  webview.html = html(webview, assets, page);
}

function html(webview: vscode.Webview, assets: vscode.Uri, { name, body }: Page): string {
  const asset = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const nonce = randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; worker-src blob:`;
  return `<!DOCTYPE html>
<html lang="en">
<head>
  <meta charset="utf-8">
  <meta http-equiv="Content-Security-Policy" content="${policy}">
  <link rel="stylesheet" href="${asset(`${name}.css`)}">
</head>
<body>${body}
  <script nonce="${nonce}" src="${asset(`${name}.js`)}"></script>
</body>
</html>`;
}
