/**
 * Serves the source files that have a kernel. The client library would send the server every Python and C++
 * file, and offer it for renaming and completion too. So these few are sent, and their two features offered, here.
 */
import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { commandLink } from "../links";
import type { Server } from "../server";
import { hasKernel, SUFFIXES } from "./kernels";
import type { IrOfLine } from "./protocol";

const LINKS = { showSourceIsa: "ISA", showSourceLaneMap: "Lane map", pickBuild: "Other builds" };

export function placeIn(document: vscode.TextDocument, line = 0): lsp.TextDocumentPositionParams {
  return { textDocument: { uri: document.uri.toString() }, position: { line, character: 0 } };
}

export class SourceDocuments {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChangeBuilds = this.changed.event;
  private readonly served = new Set<vscode.TextDocument>();
  /** The client that has been sent them all. */
  private client?: lsp.LanguageClient;

  constructor(private readonly server: Server) {}

  has(document: vscode.TextDocument): boolean {
    return this.served.has(document);
  }

  register(): vscode.Disposable {
    const subscriptions = vscode.Disposable.from(
      this.changed,
      this.registerFeatures(),
      this.server.onDidStart(() => this.connect()),
      vscode.workspace.onDidOpenTextDocument((document) => this.consider(document)),
      vscode.workspace.onDidSaveTextDocument((document) => this.onSave(document)),
      vscode.workspace.onDidChangeTextDocument((event) => this.onChange(event)),
      vscode.workspace.onDidCloseTextDocument((document) => this.onClose(document)),
      vscode.window.onDidChangeActiveTextEditor(() => this.updateMenus()),
    );
    for (const document of vscode.workspace.textDocuments) this.consider(document);
    return subscriptions;
  }

  private consider(document: vscode.TextDocument): void {
    const { uri, languageId } = document;
    if (this.has(document) || uri.scheme !== "file" || languageId === "llvm") return;
    if (!hasKernel(uri.path, () => document.getText())) return;
    this.served.add(document);
    this.updateMenus();
    this.sendOpen(document);
    this.server.startOnce();
  }

  private connect(): void {
    this.client = this.server.runningClient;
    this.client?.onNotification("wavelens/buildsChanged", () => this.changed.fire());
    for (const document of this.served) this.sendOpen(document);
  }

  private sendOpen(document: vscode.TextDocument): void {
    this.notify("textDocument/didOpen", ({ code2ProtocolConverter }) =>
      code2ProtocolConverter.asOpenTextDocumentParams(document),
    );
  }

  private onChange(event: vscode.TextDocumentChangeEvent): void {
    const { document, contentChanges } = event;
    // A saved file that changes was rewritten from outside. Typing is looked at only once it is saved.
    if (!this.has(document) && !document.isDirty) {
      this.consider(document);
      return;
    }
    if (!this.has(document) || contentChanges.length === 0) return;
    this.notify("textDocument/didChange", ({ code2ProtocolConverter }) =>
      code2ProtocolConverter.asChangeTextDocumentParams(event, document.uri, document.version),
    );
  }

  private onSave(document: vscode.TextDocument): void {
    if (this.has(document)) this.notify("textDocument/didSave", () => placeIn(document));
    else this.consider(document);
  }

  private onClose(document: vscode.TextDocument): void {
    if (this.served.delete(document)) this.notify("textDocument/didClose", () => placeIn(document));
  }

  private notify(method: string, parameters: (client: lsp.LanguageClient) => object): void {
    if (this.client?.isRunning()) void this.client.sendNotification(method, parameters(this.client));
  }

  private updateMenus(): void {
    const document = vscode.window.activeTextEditor?.document;
    void vscode.commands.executeCommand("setContext", "wavelens.hasKernel", !!document && this.has(document));
  }

  /** The providers answer for any language, since `.hip` and `.cl` files may have none. */
  private registerFeatures(): vscode.Disposable {
    const selector = { scheme: "file", pattern: `**/*.{${SUFFIXES.join(",")}}` };
    return vscode.Disposable.from(
      vscode.languages.registerCodeLensProvider(selector, {
        onDidChangeCodeLenses: this.onDidChangeBuilds,
        provideCodeLenses: (document, token) => this.lenses(document, token),
      }),
      vscode.languages.registerHoverProvider(selector, {
        provideHover: (document, { line }, token) => this.hover(document, line, token),
      }),
    );
  }

  private async lenses(document: vscode.TextDocument, token: vscode.CancellationToken) {
    const lenses = await this.ask<lsp.CodeLens[]>("textDocument/codeLens", document, 0, token);
    return this.client?.protocol2CodeConverter.asCodeLenses(lenses, token);
  }

  private async hover(document: vscode.TextDocument, line: number, token: vscode.CancellationToken) {
    const hover = await this.ask<{ contents: lsp.MarkupContent }>(
      "textDocument/hover",
      document,
      line,
      token,
    );
    if (!hover) return undefined;
    const ir = await this.ask<IrOfLine>("wavelens/irOfLine", document, line, token);
    const offered = Object.entries(LINKS).filter(([name]) => ir?.hasAccess || name !== "showSourceLaneMap");
    const links = offered.map(
      ([name, title]) => `[${title}](${commandLink(`wavelens.${name}`, document.uri.toString(), line)})`,
    );
    const text = new vscode.MarkdownString(`${hover.contents.value}\n\n${links.join(" · ")}`);
    text.isTrusted = { enabledCommands: offered.map(([name]) => `wavelens.${name}`) };
    return new vscode.Hover(text);
  }

  /** For what the editor asks by itself, where a failure is no news to the user. */
  private async ask<Reply>(
    method: string,
    document: vscode.TextDocument,
    line: number,
    token: vscode.CancellationToken,
  ): Promise<Reply | null> {
    if (!this.has(document) || !this.client?.isRunning()) return null;
    return this.client.sendRequest<Reply | null>(method, placeIn(document, line), token).catch(() => null);
  }
}
