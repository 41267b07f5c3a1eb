/** Starts, restarts and talks to the language server. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { type Environment, findServer, NoServerError } from "./discovery";
import { isExecutable, isRecentPython } from "./programs";
import type { Replies, TargetChoice } from "./protocol";
import { programSetting, serverSettings } from "./settings";
import { withoutLexicalTokens } from "./tokens";

const SELECTOR = ["file", "untitled"].map((scheme) => ({ language: "llvm", scheme }));

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("wavelens");
}

export class Server {
  readonly log = vscode.window.createOutputChannel("Wavelens", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when an answer may differ although no text has changed. */
  readonly onDidChange = this.changed.event;
  private client?: LanguageClient;
  private transition = Promise.resolve();
  /** Kept here so that they outlive a restart of the server. */
  private readonly choices = new WeakMap<vscode.TextDocument, TargetChoice>();

  constructor(private readonly context: vscode.ExtensionContext) {
    context.subscriptions.push(
      this.log,
      this.changed,
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (event) => {
        if (event.affectsConfiguration("wavelens.server")) await this.restart();
        else if (event.affectsConfiguration("wavelens")) await this.sendSettings();
      }),
    );
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  restart(): Promise<void> {
    void this.stop();
    return (this.transition = this.transition.then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.transition = this.transition.then(async () => {
      const { client } = this;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
    }));
  }

  /** Waits for a server that is starting. Undefined if there is none, or if it failed to answer. */
  async ask<Method extends keyof Replies>(
    method: Method,
    document: vscode.TextDocument,
    { line, character }: vscode.Position,
  ): Promise<Replies[Method] | undefined> {
    await this.transition;
    if (!this.isRunning) return undefined;
    const parameters = { textDocument: { uri: document.uri.toString() }, position: { line, character } };
    try {
      return await this.client?.sendRequest<Replies[Method]>(method, parameters);
    } catch (error) {
      this.log.warn(`${method}: ${String(error)}`);
      return undefined;
    }
  }

  async fixAll(document: vscode.TextDocument): Promise<void> {
    await this.transition;
    await this.execute("wavelens.applyAllFixes", document.uri.toString());
  }

  async setTarget(document: vscode.TextDocument, choice: TargetChoice): Promise<void> {
    await this.execute("wavelens.setTarget", { uri: document.uri.toString(), ...choice });
    this.choices.set(document, choice);
    this.changed.fire();
  }

  private async execute(command: string, argument: unknown): Promise<void> {
    if (!this.client) throw new Error("The server is not running. Run Wavelens: Restart Server.");
    await this.client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
  }

  private async sendSettings(): Promise<void> {
    await this.transition;
    if (!this.isRunning) return;
    const settings = { wavelens: serverSettings(configuration()) };
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
    this.changed.fire();
  }

  private async start(): Promise<void> {
    try {
      const { source, command, args } = await findServer(this.environment());
      this.log.info(`Server (${source}): ${[command, ...args].join(" ")}`);
      // Not the workspace: a version manager's shim would let a file there choose the Python.
      const options = { cwd: this.context.extensionPath };
      this.client = new LanguageClient("wavelens", "Wavelens", { command, args, options }, this.options());
      this.client.onDidChangeState(() => this.changed.fire());
      await this.client.start();
    } catch (error) {
      this.log.error(String(error));
      // The language client has already reported any other failure.
      if (error instanceof NoServerError) void this.explain(error.message);
    }
    this.changed.fire();
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: SELECTOR,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => serverSettings(configuration()),
      markdown: { isTrusted: false, supportHtml: false },
      middleware: {
        provideDocumentSemanticTokens: async (document, token, next) =>
          this.thinned(await next(document, token)),
        provideDocumentRangeSemanticTokens: async (document, range, token, next) =>
          this.thinned(await next(document, range, token)),
        didOpen: async (document, next) => {
          await next(document);
          const choice = this.choices.get(document);
          if (choice) void this.setTarget(document, choice);
        },
      },
    };
  }

  private thinned(tokens: vscode.SemanticTokens | null | undefined): vscode.SemanticTokens | undefined {
    const legend = this.client?.initializeResult?.capabilities.semanticTokensProvider?.legend;
    if (!tokens || !legend) return undefined;
    return new vscode.SemanticTokens(withoutLexicalTokens(tokens.data, legend.tokenTypes));
  }

  private environment(): Environment {
    const bundle = this.context.asAbsolutePath("bundled");
    return {
      serverSetting: programSetting(configuration(), "server.path"),
      pythonSetting: programSetting(configuration(), "server.python"),
      isTrusted: vscode.workspace.isTrusted,
      workspaceFolder: vscode.workspace.workspaceFolders?.[0]?.uri.fsPath,
      home: homedir(),
      isWindows: process.platform === "win32",
      searchPath: process.env.PATH ?? "",
      bundle: existsSync(bundle) ? bundle : undefined,
      isExecutable,
      isRecentPython: (file) => isRecentPython(file, this.context.extensionPath),
    };
  }

  private async explain(message: string): Promise<void> {
    const answer = await vscode.window.showErrorMessage(message, "Open Settings", "Try Again");
    if (answer === "Try Again") await this.restart();
    else if (answer) await vscode.commands.executeCommand("workbench.action.openSettings", "wavelens.server");
  }
}
