import * as vscode from "vscode";
import { atCursor, fixAll, renumber, toggleHints } from "./commands";
import { showComparisons } from "./diffs";
import { DumpDiffs } from "./dumps";
import { inEditor } from "./editors";
import { explainFailure } from "./failures";
import { compile, goToSource, showIsa } from "./isa/commands";
import { ISA_SCHEME, IsaView } from "./isa/view";
import { GraphPanel } from "./panels/graph";
import { LaneMapPanel } from "./panels/lanes";
import { editArguments, regenerateChecks, stopRun } from "./running";
import { isServed, Server } from "./server";
import { registerSources } from "./sources/commands";
import { pickTarget, showTargetInStatusBar } from "./target";

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const server = (running = new Server(context));
  const graph = new GraphPanel(server, context.extensionUri);
  const lanes = new LaneMapPanel(server, context.extensionUri);
  const isa = new IsaView(server, context.workspaceState, (place) => compile(server, place));
  const dumps = new DumpDiffs(server);
  const commands = {
    fixAll: inEditor((editor) => fixAll(server, editor)),
    renumber: inEditor((editor) => renumber(server, editor)),
    pickTarget: inEditor((editor) => pickTarget(server, editor)),
    showGraph: inEditor((editor) => graph.show(editor)),
    showLaneMap: inEditor((editor) => lanes.show(editor)),
    compile: inEditor((editor) => compile(server, editor)),
    showIsa: inEditor((editor) => showIsa(server, isa, editor)),
    goToSource: () => {
      const editor = vscode.window.activeTextEditor;
      const go = (from: vscode.TextEditor) => goToSource(server, isa, from);
      return editor?.document.uri.scheme === ISA_SCHEME ? go(editor) : inEditor(go)();
    },
    run: inEditor((editor) => server.execute("wavelens.runFunction", atCursor(editor))),
    editArguments: inEditor((editor) => editArguments(server, editor)),
    cancelRun: inEditor((editor) => stopRun(server, editor)),
    runTest: inEditor((editor) => server.execute("wavelens.runTestLines", atCursor(editor))),
    regenerateChecks: inEditor((editor) => regenerateChecks(server, editor)),
    showDumpDiff: inEditor((editor) => dumps.show(editor)),
    nextPass: () => dumps.step("next").catch(explainFailure),
    previousPass: () => dumps.step("previous").catch(explainFailure),
    goToLine: inEditor(() => undefined),
    installNumPy: () => server.numpy.install(),
    toggleHints: () => toggleHints(server),
    restart: () => server.restart(),
    showLog: () => server.log.show(),
  };
  for (const [name, run] of Object.entries(commands)) {
    context.subscriptions.push(vscode.commands.registerCommand(`wavelens.${name}`, run));
  }
  context.subscriptions.push(
    showTargetInStatusBar(server),
    graph.register(),
    lanes.register(),
    isa.register(),
    dumps.register(),
    showComparisons(server),
    registerSources(server, context.extensionUri),
  );
  if (vscode.workspace.textDocuments.some(isServed)) server.startOnce();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
