import * as vscode from "vscode";
import {
  CloseAction,
  ErrorAction,
  ErrorCodes,
  type Executable,
  type InitializeParams,
  LanguageClient,
  type LanguageClientOptions,
  LSPErrorCodes,
  MessageType,
  ResponseError,
  ShowMessageNotification,
} from "vscode-languageclient/node";
import { withoutLinks } from "./messages";

/** The server offers these in actions, hovers and lenses only to a client that lists them. */
const OWN_COMMANDS = ["wavelens.showLaneMap", "wavelens.editArguments", "wavelens.showDumpDiff"];

export function isCancellation(error: unknown): boolean {
  // The second is for a request that a restart of the server cut short.
  const codes: number[] = [LSPErrorCodes.RequestCancelled, ErrorCodes.PendingResponseRejected];
  return error instanceof ResponseError && codes.includes(error.code);
}

/** Left to itself, the library shows up to four notifications when a server exits. This one only logs. */
export class QuietClient extends LanguageClient {
  constructor(server: Executable, options: LanguageClientOptions, onExit: () => void) {
    super("wavelens", "Wavelens", server, {
      ...options,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue }),
        closed: () => {
          onExit();
          return { action: CloseAction.DoNotRestart, message: "The server exited." };
        },
      },
    });
    // The server's messages may quote a file.
    this.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type === MessageType.Info) void vscode.window.showInformationMessage(withoutLinks(message));
      else void vscode.window.showWarningMessage(withoutLinks(message));
    });
  }

  protected override fillInitializeParams(parameters: InitializeParams): void {
    super.fillInitializeParams(parameters);
    parameters.capabilities.experimental = { commands: OWN_COMMANDS, commandLinks: true };
  }

  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
