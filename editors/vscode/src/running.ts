/** The commands that run a function on the CPU, and those that run a lit test. */
import * as vscode from "vscode";
import type { Position } from "vscode-languageclient";
import { atCursor } from "./commands";
import { reasonOf, withoutLinks } from "./messages";
import type { Launch } from "./protocol";
import type { Server } from "./server";

const NOTE_MS = 5000;
const MOST_NAMES = 16;

function promptFor({ names }: Launch): string {
  const listed = names.slice(0, MOST_NAMES).join(", ") + (names.length > MOST_NAMES ? ", …" : "");
  const keys = [listed, "grid, group and run-shape"].filter(Boolean).join(", ");
  return withoutLinks(
    `Set ${keys}. An argument is a number, null, a .npy file or buffer:BYTES. The rest is guessed.`,
  );
}

/** Keeps what the user types in a comment above the function, and runs it. */
export async function editArguments(server: Server, editor: vscode.TextEditor): Promise<void> {
  const launch = await server.ask("wavelens/launch", editor);
  if (!launch) throw new Error("This file defines no function.");
  const place = atCursor(editor);
  const box = Object.assign(vscode.window.createInputBox(), {
    title: `Run @${launch.function}`,
    prompt: promptFor(launch),
    placeholder: `${launch.names[0] ?? "0"}=a.npy grid=4`,
    value: launch.text,
    ignoreFocusOut: true,
  });
  const position = await new Promise<Position | undefined>((resolve) => {
    box.onDidHide(() => resolve(undefined));
    box.onDidChangeValue(() => (box.validationMessage = undefined));
    // The box stays open after a slip, so nothing has to be typed twice.
    box.onDidAccept(() =>
      server.execute("wavelens.applyLaunch", { ...place, text: box.value }).then(
        (header) => resolve(header as Position),
        (error: unknown) => (box.validationMessage = reasonOf(error)),
      ),
    );
    box.show();
  });
  box.dispose();
  if (position) await server.execute("wavelens.runFunction", { ...place, position });
}

export async function stopRun(server: Server, editor: vscode.TextEditor): Promise<void> {
  if (!(await server.execute("wavelens.stopRun", atCursor(editor)))) {
    vscode.window.setStatusBarMessage("Wavelens: nothing is running", NOTE_MS);
  }
}

export async function regenerateChecks(server: Server, editor: vscode.TextEditor): Promise<void> {
  if (!(await server.execute("wavelens.applyRegeneratedChecks", atCursor(editor)))) {
    vscode.window.setStatusBarMessage("Wavelens: the checks are up to date", NOTE_MS);
  }
}
