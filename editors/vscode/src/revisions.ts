/**
 * Shows the server the old side of a Git diff, for as long as it has a tab.
 *
 * VS Code also opens the committed version of every file, unseen, to draw the marks in the gutter. Analysing
 * those would double the work, and list each finding twice.
 */
import * as vscode from "vscode";
import {
  DidCloseTextDocumentNotification,
  DidOpenTextDocumentNotification,
  type LanguageClient,
} from "vscode-languageclient/node";
import { urisInTabs } from "./editors";

export const GIT_SCHEME = "git";

export class Revisions {
  private readonly shown = new Set<vscode.TextDocument>();

  /** Whether the server is to hear of changes to this document. */
  isShown(document: vscode.TextDocument): boolean {
    return document.uri.scheme !== GIT_SCHEME || this.shown.has(document);
  }

  /** Call when the server has stopped. */
  forget(): void {
    this.shown.clear();
  }

  /** Opens and closes revisions in the server, so that it has just those that have a tab. */
  update(client: LanguageClient): void {
    const inTabs = urisInTabs();
    const wanted = vscode.workspace.textDocuments.filter(
      ({ uri, languageId }) =>
        uri.scheme === GIT_SCHEME && languageId === "llvm" && inTabs.includes(uri.toString()),
    );
    const convert = client.code2ProtocolConverter;
    for (const document of [...this.shown].filter((each) => !wanted.includes(each))) {
      this.shown.delete(document);
      const parameters = convert.asCloseTextDocumentParams(document);
      void client.sendNotification(DidCloseTextDocumentNotification.type, parameters);
    }
    for (const document of wanted.filter((each) => !this.shown.has(each))) {
      this.shown.add(document);
      const parameters = convert.asOpenTextDocumentParams(document);
      void client.sendNotification(DidOpenTextDocumentNotification.type, parameters);
    }
  }
}
