/** The target picked for each file. The server forgets it with the document, so it is kept here. */
import * as vscode from "vscode";
import type { TargetChoice } from "./protocol";

const PREFIX = "target:";

function hasSameLines(first: vscode.TextDocument, second: vscode.TextDocument): boolean {
  const lines = (document: vscode.TextDocument) => document.getText().replaceAll("\r\n", "\n");
  return first.lineCount === second.lineCount && lines(first) === lines(second);
}

export class Choices {
  /** The choices of documents that have become copies of the active one, and have not been saved yet. */
  private readonly copies = new WeakMap<vscode.TextDocument, TargetChoice>();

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

  /**
   * Calls `inherit` for a file that Save As has written, or the first save of an untitled editor. VS Code has no
   * event for either: it gives another document the text of the active one, and saves that.
   */
  followCopies(inherit: (copy: vscode.TextDocument, choice: TargetChoice) => void): vscode.Disposable {
    const noteIfCopy = (document: vscode.TextDocument) => {
      const original = vscode.window.activeTextEditor?.document;
      const choice = original && original !== document && this.get(original.uri);
      if (choice && hasSameLines(original, document)) this.copies.set(document, choice);
    };
    return vscode.Disposable.from(
      vscode.workspace.onDidChangeTextDocument(({ document }) => noteIfCopy(document)),
      vscode.workspace.onDidSaveTextDocument((document) => {
        noteIfCopy(document);
        const choice = this.copies.get(document);
        this.copies.delete(document);
        if (choice) inherit(document, choice);
      }),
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
