/** Starts, restarts and talks to the language server. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  ExecuteCommandRequest,
  type LanguageClientOptions,
  RevealOutputChannelOn,
} from "vscode-languageclient/node";
import { Choices } from "./choices";
import { QuietClient } from "./client";
import { type Environment, findServer, NoServerError } from "./discovery";
import { explainFailure, openSettings } from "./failures";
import { LINKED_COMMANDS, withLineCommands } from "./links";
import { NumPy } from "./numpy";
import { isExecutable, isRecentPython } from "./programs";
import type { Comparison, Replies, TargetChoice } from "./protocol";
import { GIT_SCHEME, Revisions } from "./revisions";
import { clangOptions, llcOptions, programSetting, serverSettings } from "./settings";
import { withoutLexicalTokens } from "./tokens";

const SELECTOR = ["file", "untitled", GIT_SCHEME].map((scheme) => ({ language: "llvm", scheme }));
// The library would send a missing token as a second parameter.
const NEVER_CANCELLED = new vscode.CancellationTokenSource().token;
const READ_AT_START = ["wavelens.server", "wavelens.llc", "wavelens.clang"];
const COMPARISONS = ["wavelens.compareFix", "wavelens.compareByRunning"];
const STEADY_AFTER_MS = 3 * 60_000;

export function isServed(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SELECTOR, document) > 0;
}

/** A document, which need not be on the screen, and a cursor in it. */
export type Place = Pick<vscode.TextEditor, "document" | "selection">;

export function atStartOf(document: vscode.TextDocument): Place {
  return { document, selection: new vscode.Selection(0, 0, 0, 0) };
}

export function configuration(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("wavelens");
}

/** With those of each folder, which may have its own in a multi-root workspace. */
function allSettings(): Record<string, unknown> {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => ({
    uri: uri.toString(),
    settings: serverSettings(vscode.workspace.getConfiguration("wavelens", uri)),
  }));
  return { ...serverSettings(configuration()), folders };
}

function mendLinks(text: unknown, document: vscode.TextDocument | undefined): void {
  if (document && text instanceof vscode.MarkdownString) {
    text.value = withLineCommands(text.value, document.uri.toString());
  }
}

function hasTypedPastWord(document: vscode.TextDocument, from: vscode.Position): boolean {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document !== document || !editor.selection.active.isAfter(from)) return false;
  return /[\s,(]/.test(document.getText(new vscode.Range(from, editor.selection.active)));
}

export class Server {
  readonly log = vscode.window.createOutputChannel("Wavelens", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when an answer may differ although no text has changed. */
  readonly onDidChange = this.changed.event;
  private readonly started = new vscode.EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly isaChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChangeIsa = this.isaChanged.event;
  private readonly compared = new vscode.EventEmitter<Comparison>();
  readonly onDidCompare = this.compared.event;
  readonly numpy: NumPy;
  private readonly revisions = new Revisions();
  private client?: QuietClient;
  private transition = Promise.resolve();
  private readonly choices: Choices;
  private isWanted = false;
  private lastExit = -Infinity;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.choices = new Choices(context.workspaceState);
    this.numpy = new NumPy(context, this.log, () => this.restart());
    context.subscriptions.push(
      this.choices.followFiles(),
      this.choices.followCopies((copy, choice) => this.restoreTarget(copy, choice)),
      vscode.window.tabGroups.onDidChangeTabs(() => this.updateRevisions()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.sendSettings()),
      this.log,
      this.changed,
      this.started,
      this.isaChanged,
      this.compared,
      vscode.workspace.onDidOpenTextDocument((document) => isServed(document) && this.startOnce()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.isWanted && this.restart()),
      vscode.workspace.onDidChangeConfiguration(async (event) => {
        if (!this.isWanted) return;
        if (READ_AT_START.some((each) => event.affectsConfiguration(each))) await this.restart();
        else if (event.affectsConfiguration("wavelens")) await this.sendSettings();
      }),
    );
  }

  get isRunning(): boolean {
    return this.client?.isRunning() ?? false;
  }

  get runningClient(): QuietClient | undefined {
    return this.isRunning ? this.client : undefined;
  }

  /** The extension also wakes for Python and C++, so nothing starts until a document needs it. */
  startOnce(): void {
    if (!this.isWanted) void this.restart();
  }

  restart(): Promise<void> {
    this.isWanted = true;
    void this.stop();
    return (this.transition = this.transition.then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.transition = this.transition.then(async () => {
      const { client } = this;
      this.client = undefined;
      this.revisions.forget();
      await client?.dispose().catch((error: unknown) => this.log.warn(String(error)));
    }));
  }

  /**
   * Asks about the cursor's position, and waits for a server that is starting.
   * Null if there is no document; undefined if there is no server, or if it failed to answer.
   */
  async ask<Method extends keyof Replies>(
    method: Method,
    editor: Place | undefined,
    token = NEVER_CANCELLED,
  ): Promise<Replies[Method] | null | undefined> {
    await this.transition;
    if (!editor || editor.document.isClosed) return null;
    if (!this.isRunning) return undefined;
    const { line, character } = editor.selection.active;
    const parameters = {
      textDocument: { uri: editor.document.uri.toString() },
      position: { line, character },
    };
    try {
      return await this.client?.sendRequest<Replies[Method]>(method, parameters, token);
    } catch (error) {
      if (!token.isCancellationRequested) this.log.warn(`${method}: ${String(error)}`);
      return undefined;
    }
  }

  /** Throws an error with the server's reason if it refuses. */
  async request<Reply>(method: string, parameters: object, token = NEVER_CANCELLED): Promise<Reply> {
    await this.transition;
    const client = this.runningClient;
    if (!client) throw new Error("The server is not running. Run Wavelens: Restart Server.");
    return client.sendRequest<Reply>(method, parameters, token);
  }

  execute(command: string, argument: unknown, token = NEVER_CANCELLED): Promise<unknown> {
    return this.request(ExecuteCommandRequest.method, { command, arguments: [argument] }, token);
  }

  async setTarget({ uri }: vscode.TextDocument, choice: TargetChoice): Promise<void> {
    await this.execute("wavelens.setTarget", { uri: uri.toString(), ...choice });
    await this.choices.set(uri, choice);
    this.changed.fire();
  }

  private restoreTarget(document: vscode.TextDocument, choice: TargetChoice): void {
    if (!isServed(document)) return;
    this.setTarget(document, choice).catch((error: unknown) => this.log.warn(String(error)));
  }

  private updateRevisions(): void {
    if (this.client?.isRunning()) this.revisions.update(this.client);
  }

  private async sendSettings(): Promise<void> {
    await this.transition;
    if (!this.isRunning) return;
    const settings = { wavelens: allSettings() };
    await this.client?.sendNotification(DidChangeConfigurationNotification.type, { settings });
    this.changed.fire();
  }

  private async start(): Promise<void> {
    let isUp = false;
    try {
      const { source, command, args } = await findServer(this.environment());
      this.log.info(`Server (${source}): ${[command, ...args].join(" ")}`);
      // Not the workspace: a version manager's shim would let a file there choose the Python.
      const cwd = this.context.extensionPath;
      const variables = await this.numpy.environmentFor(source === "bundled" ? command : undefined);
      const options = { cwd, env: { ...process.env, ...variables } };
      this.client = new QuietClient({ command, args, options }, this.options(), () => isUp && this.onExit());
      this.client.onDidChangeState(() => this.changed.fire());
      this.client.onNotification("wavelens/isaChanged", ({ uri }: { uri: string }) =>
        this.isaChanged.fire(vscode.Uri.parse(uri)),
      );
      this.client.onNotification("wavelens/runChanged", () => this.changed.fire());
      await this.client.start();
      isUp = true;
      this.updateRevisions();
      this.started.fire();
      void this.numpy.offerAtStart();
    } catch (error) {
      this.log.error(String(error));
      if (error instanceof NoServerError) void this.explain(error.message);
      else void this.leadToLog("The Wavelens server could not start.", "Try Again");
    }
    this.changed.fire();
  }

  /** A server that exits twice in a row would only do so again, so then it is left to the user. */
  private onExit(): void {
    const wasSteady = Date.now() - this.lastExit > STEADY_AFTER_MS;
    this.lastExit = Date.now();
    if (wasSteady) {
      // The library must first finish with the closed connection.
      setTimeout(() => void this.restart());
      void this.leadToLog("The Wavelens server exited, and has been restarted.");
    } else void this.leadToLog("The Wavelens server exited again, and has not been restarted.", "Restart");
  }

  private async leadToLog(message: string, ...restart: string[]): Promise<void> {
    const answer = await vscode.window.showErrorMessage(message, "Show Log", ...restart);
    if (answer === "Show Log") this.log.show();
    else if (answer) await this.restart();
  }

  private options(): LanguageClientOptions {
    return {
      documentSelector: SELECTOR,
      outputChannel: this.log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      initializationOptions: () => ({
        ...allSettings(),
        llc: llcOptions(configuration(), vscode.workspace.isTrusted),
        clang: clangOptions(configuration()),
      }),
      markdown: { isTrusted: { enabledCommands: LINKED_COMMANDS }, supportHtml: false },
      middleware: {
        provideDocumentSemanticTokens: async (document, token, next) =>
          this.thinned(await next(document, token)),
        provideDocumentRangeSemanticTokens: async (document, range, token, next) =>
          this.thinned(await next(document, range, token)),
        provideCompletionItem: async (document, position, context, token, next) => {
          const items = await next(document, position, context, token);
          // VS Code would use a late answer for the next word too. If it gets none, it asks again.
          return hasTypedPastWord(document, position) ? undefined : items;
        },
        executeCommand: async (command, args) => {
          // The library would only log a refusal, or show it as a failure of the extension.
          const [argument] = args as ({ uri?: string } | undefined)[];
          try {
            const result = await this.execute(command, argument);
            if (COMPARISONS.includes(command)) this.compared.fire(result as Comparison);
            return result;
          } catch (error) {
            void explainFailure(error, argument?.uri);
          }
        },
        provideHover: async (document, position, token, next) => {
          const hover = await next(document, position, token);
          for (const text of hover?.contents ?? []) mendLinks(text, document);
          return hover;
        },
        resolveInlayHint: async (hint, token, next) => {
          const resolved = await next(hint, token);
          const { data } = hint as { data?: string };
          const document = vscode.workspace.textDocuments.find(({ uri }) => uri.toString() === data);
          mendLinks(resolved?.tooltip, document);
          return resolved;
        },
        didOpen: async (document, next) => {
          if (document.uri.scheme === GIT_SCHEME) this.updateRevisions();
          else await next(document);
          const choice = this.choices.get(document.uri);
          if (choice) this.restoreTarget(document, choice);
        },
        didChange: async (event, next) => {
          if (this.revisions.isShown(event.document)) await next(event);
        },
        didClose: async (document, next) => {
          if (document.uri.scheme === GIT_SCHEME) this.updateRevisions();
          else await next(document);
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
    else if (answer) await openSettings("server");
  }
}
