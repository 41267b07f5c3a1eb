/** Says why a command came to nothing, with a button for what would help. */
import * as vscode from "vscode";
import { ResponseError } from "vscode-languageclient/node";
import { isCancellation } from "./client";
import { reasonOf } from "./messages";
import type { Refusal } from "./protocol";

/** In a remote window, the user's own tab of the settings leaves out those that name a program. */
function settingsButton(name: string): vscode.Command {
  const command = `workbench.action.${vscode.env.remoteName ? "openRemoteSettings" : "openSettings"}`;
  return { title: "Open Settings", command, arguments: [{ query: `wavelens.${name}` }] };
}

async function press(button: vscode.Command): Promise<void> {
  await vscode.commands.executeCommand(button.command, ...((button.arguments ?? []) as unknown[]));
}

export function openSettings(name: string): Promise<void> {
  return press(settingsButton(name));
}

function buttonFor(remedy: string | undefined, ir: vscode.Uri | string | undefined): vscode.Command {
  if (remedy === "gpu") return { title: "Choose GPU", command: "wavelens.pickTarget", arguments: [ir] };
  if (remedy === "numpy") return { title: "Install NumPy", command: "wavelens.installNumPy" };
  // VS Code cuts off a notification that has no button.
  if (!remedy) return { title: "Close", command: "" };
  return settingsButton(remedy);
}

export async function explainFailure(error: unknown, ir?: vscode.Uri | string): Promise<void> {
  if (isCancellation(error)) return;
  const refusal = error instanceof ResponseError ? (error.data as Refusal | undefined) : undefined;
  const button = buttonFor(refusal?.remedy, ir);
  if ((await vscode.window.showWarningMessage(reasonOf(error), button.title)) && button.command) {
    await press(button);
  }
}
