/** The target picked for each file. The server forgets it with the document, so it is kept here. */
import * as vscode from "vscode";
import type { TargetChoice } from "./protocol";

const PREFIX = "target:";

export class Choices {
  constructor(private readonly state: vscode.Memento) {}

  get(uri: vscode.Uri): TargetChoice | undefined {
    return this.state.get(PREFIX + uri.toString());
  }

  async set(uri: vscode.Uri, choice: TargetChoice | undefined): Promise<void> {
    await this.state.update(PREFIX + uri.toString(), choice?.mcpu || choice?.waveSize ? choice : undefined);
  }

  /** Keeps each choice with its file, and away from the next file to get the same name. */
  followFiles(): vscode.Disposable {
    return vscode.Disposable.from(
      // Before the rename, because the document under its new name may open at any moment after it.
      vscode.workspace.onWillRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) {
          for (const [rest, uri] of this.within(oldUri)) {
            void this.set(vscode.Uri.parse(newUri.toString() + rest), this.get(uri));
          }
        }
      }),
      vscode.workspace.onDidRenameFiles(({ files }) => files.forEach(({ oldUri }) => this.forget(oldUri))),
      vscode.workspace.onDidDeleteFiles(({ files }) => files.forEach((uri) => this.forget(uri))),
      vscode.workspace.onDidCloseTextDocument(({ isUntitled, uri }) => isUntitled && this.forget(uri)),
    );
  }

  private forget(fileOrFolder: vscode.Uri): void {
    for (const [, uri] of this.within(fileOrFolder)) void this.set(uri, undefined);
  }

  /** The files with a choice, each with the rest of its URI after that of the file or folder. */
  private within(fileOrFolder: vscode.Uri): [string, vscode.Uri][] {
    const start = PREFIX + fileOrFolder.toString();
    return this.state
      .keys()
      .filter((key) => key === start || key.startsWith(`${start}/`))
      .map((key) => [key.slice(start.length), vscode.Uri.parse(key.slice(PREFIX.length))]);
  }
}
