/**
 * The server colours everything, for editors that have no grammar. Here its tokens would paint over the
 * grammar's finer ones, as in RUN and CHECK lines, so only those that add something are kept.
 */
const KEPT = ["variable", "parameter", "label", "struct", "decorator"];
const FIELDS = 5;

/** `data` is in the protocol's encoding, in which each token's place is relative to the one before. */
export function withoutLexicalTokens(data: Uint32Array, tokenTypes: string[]): Uint32Array {
  const isKept = tokenTypes.map((type) => KEPT.includes(type));
  const kept = new Uint32Array(data.length);
  let [size, lines, columns] = [0, 0, 0];
  for (let at = 0; at < data.length; at += FIELDS) {
    const down = data[at] ?? 0;
    lines += down;
    columns = (down ? 0 : columns) + (data[at + 1] ?? 0);
    if (!isKept[data[at + 3] ?? 0]) continue;
    kept.set([lines, columns, ...data.subarray(at + 2, at + FIELDS)], size);
    [size, lines, columns] = [size + FIELDS, 0, 0];
  }
  return kept.slice(0, size);
}
