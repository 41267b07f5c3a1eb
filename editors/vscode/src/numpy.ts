/** Gets NumPy and ml_dtypes for the bundled server. They are compiled, so no one build fits every Python. */
import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as vscode from "vscode";
import { reasonOf, withoutLinks } from "./messages";
import { outputOf, pythonKind } from "./programs";

const IS_DECLINED = "numpyDeclined";
const OFFER =
  "Wavelens needs NumPy to run kernels and find races. Everything else works without it. " +
  "It can install NumPy and ml_dtypes with pip, in a folder of its own.";

export class NumPy {
  /** Set while the server is the bundled one. Any other was installed with its dependencies. */
  private wanted?: { python: string; folder: string };
  private wasOffered = false;
  private readonly requirements: string;

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly log: vscode.LogOutputChannel,
    private readonly onInstalled: () => Promise<void>,
  ) {
    this.requirements = context.asAbsolutePath(join("bundled", "compiled-requirements.txt"));
  }

  get isMissing(): boolean {
    return this.wanted !== undefined && !existsSync(this.wanted.folder);
  }

  /** Gives the variables that lead the bundled server to the build for this Python. */
  async environmentFor(python: string | undefined): Promise<NodeJS.ProcessEnv> {
    this.wanted = undefined;
    if (!python) return {};
    const kind = await pythonKind(python, this.context.extensionPath);
    // A release that needs other versions gets another folder.
    const versions = createHash("sha256").update(readFileSync(this.requirements)).digest("hex").slice(0, 8);
    this.wanted = { python, folder: join(this.context.globalStorageUri.fsPath, `${kind}-${versions}`) };
    return { WAVELENS_COMPILED_PACKAGES: this.wanted.folder };
  }

  /** Once in each window, until the user declines for good. */
  async offerAtStart(): Promise<void> {
    if (!this.isMissing || this.wasOffered || this.context.globalState.get(IS_DECLINED)) return;
    this.wasOffered = true;
    await this.offer("Don't Ask Again");
  }

  async offer(...refusal: string[]): Promise<void> {
    const answer = await vscode.window.showInformationMessage(OFFER, "Install", ...refusal);
    if (answer === "Install") await this.install();
    else if (answer) await this.context.globalState.update(IS_DECLINED, true);
  }

  async install(): Promise<void> {
    if (!this.wanted || !this.isMissing) {
      void vscode.window.showInformationMessage("The Wavelens server needs nothing installed.");
      return;
    }
    const { python, folder } = this.wanted;
    const options = {
      location: vscode.ProgressLocation.Notification,
      title: "Installing NumPy for Wavelens",
      cancellable: true,
    };
    const cancellation = new AbortController();
    try {
      await vscode.window.withProgress(options, (_, token) => {
        token.onCancellationRequested(() => cancellation.abort());
        return this.runPip(python, folder, cancellation.signal);
      });
    } catch (error) {
      if (!cancellation.signal.aborted) void this.explainFailure(python, error);
      return;
    }
    await this.onInstalled();
  }

  /** The folder appears only when it is whole, so an interrupted installation is never used. */
  private async runPip(python: string, folder: string, signal: AbortSignal): Promise<void> {
    await mkdir(dirname(folder), { recursive: true });
    const partial = await mkdtemp(`${folder}-partial-`);
    // -E, not -I: pip itself may be installed in the user's home.
    const pip = ["-E", "-m", "pip", "install", "--disable-pip-version-check", "--no-input"];
    const what = ["--no-user", "--only-binary=:all:", "--target", partial, "-r", this.requirements];
    try {
      this.log.info(await outputOf(python, [...pip, ...what], { cwd: this.context.extensionPath, signal }));
      // Another window may have finished first.
      if (!existsSync(folder)) await rename(partial, folder);
    } finally {
      await rm(partial, { recursive: true, force: true });
    }
  }

  private async explainFailure(python: string, error: unknown): Promise<void> {
    this.log.error(reasonOf(error));
    const cause = reasonOf(error).includes("No module named pip")
      ? `${withoutLinks(python)} has no pip. Install pip for it`
      : "pip could not install NumPy. Check that pip can reach a package index";
    const message = `${cause} and run Wavelens: Install NumPy, or put a wavelens that has NumPy on PATH.`;
    if (await vscode.window.showWarningMessage(message, "Show Log")) this.log.show();
  }
}
