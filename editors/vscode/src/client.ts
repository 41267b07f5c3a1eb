import {
  CloseAction,
  ErrorAction,
  type Executable,
  LanguageClient,
  type LanguageClientOptions,
} from "vscode-languageclient/node";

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
  }

  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
