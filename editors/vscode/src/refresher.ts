import * as vscode from "vscode";

const QUIET_MS = 120;

/** Runs a task once a burst of events is over. The next event cancels the task's token. */
export class Refresher {
  private timer?: NodeJS.Timeout;
  private cancellation?: vscode.CancellationTokenSource;

  constructor(private readonly task: (token: vscode.CancellationToken) => Promise<void>) {}

  readonly schedule = (): void => {
    this.dispose();
    const { token } = (this.cancellation = new vscode.CancellationTokenSource());
    this.timer = setTimeout(() => void this.task(token), QUIET_MS);
  };

  dispose(): void {
    clearTimeout(this.timer);
    this.cancellation?.cancel();
  }
}
