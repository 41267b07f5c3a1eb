/** The links in hovers. VS Code follows a link to a line only in a file on disk, so the others become commands. */

/** The commands that a link may run. The server escapes all text from a file, so only it can write a link. */
export const LINKED_COMMANDS = ["wavelens.goToLine", "wavelens.showLaneMap"];

const LINK_TO_A_LINE = /(?<!\\)\]\(((?:untitled|git):[^\s()]*)#L(\d+)\)/g;

/** `uri` is that of the document with the hover, since a link never leaves it for one that is not on disk. */
export function withLineCommands(markdown: string, uri: string): string {
  return markdown.replace(
    LINK_TO_A_LINE,
    (_link, _target, line: string) => `](${commandLink("wavelens.goToLine", uri, Number(line) - 1)})`,
  );
}

/** For a command that takes a document and a place. `line` counts from 0. */
export function commandLink(command: string, uri: string, line: number): string {
  const args = JSON.stringify([uri, { line, character: 0 }]);
  return `command:${command}?${encodeURIComponent(args).replaceAll("(", "%28").replaceAll(")", "%29")}`;
}
