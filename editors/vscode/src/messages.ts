/** A notification turns `[text](command:name)` into a link that runs the command, so a file's text must not. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "] (");
}

export function reasonOf(error: unknown): string {
  return withoutLinks(error instanceof Error ? error.message : String(error));
}
