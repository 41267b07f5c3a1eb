import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { createOnigScanner, createOnigString, loadWASM } from "vscode-oniguruma";
import { INITIAL, parseRawGrammar, Registry } from "vscode-textmate";

const GRAMMAR = "syntaxes/llvm.tmLanguage.json";
const engine = loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
const grammar = new Registry({
  onigLib: engine.then(() => ({ createOnigScanner, createOnigString })),
  loadGrammar: () => Promise.resolve(parseRawGrammar(readFileSync(GRAMMAR, "utf8"), GRAMMAR)),
}).loadGrammar("source.llvm");

/** The innermost scope of each token, by the token's text. */
async function scopesIn(text: string): Promise<Map<string, string | undefined>> {
  const scopes = new Map<string, string | undefined>();
  let state = INITIAL;
  for (const line of text.split("\n")) {
    const result = (await grammar)?.tokenizeLine(line, state);
    assert.ok(result);
    for (const token of result.tokens) {
      scopes.set(line.slice(token.startIndex, token.endIndex).trim(), token.scopes.at(-1));
    }
    state = result.ruleStack;
  }
  return scopes;
}

const CASES: Record<string, Record<string, string>> = {
  "define amdgpu_kernel void @add.one(ptr addrspace(1) never_seen %out) #0 {": {
    define: "storage.type",
    amdgpu_kernel: "storage.modifier",
    never_seen: "storage.modifier",
    void: "support.type.primitive",
    "@add.one": "entity.name.function",
    "%out": "variable.other.local",
    "#0": "entity.other.attribute-name.group",
  },
  "  %7 = tail call <4 x i32> @llvm.amdgcn.thing.v4i32(i1 true, i32 -12, ptr @table), !dbg !13": {
    "%7": "variable.other.local",
    call: "keyword.other.instruction",
    x: "keyword.operator",
    "@llvm.amdgcn.thing.v4i32": "support.function.intrinsic",
    true: "constant.language",
    "-12": "constant.numeric",
    "@table": "variable.other.constant.global",
    "!13": "entity.other.attribute-name.metadata",
  },
  'for.body:   ; preds = %entry\n26:\n"a b":\n  br i1 %"c ; d", label %add, label %9': {
    "for.body:": "entity.name.label",
    "26:": "entity.name.label",
    '"a b":': "entity.name.label",
    "; preds = %entry": "comment.line.semicolon",
    br: "keyword.control",
    '%"c ; d"': "variable.other.local",
    "%add": "entity.name.label",
  },
  "[float f0x3FB8AA3B, half 0xH3C00, float 0x1.0p-32, float 1.5e+00, float +qnan, float -inf]":
    Object.fromEntries(
      ["f0x3FB8AA3B", "0xH3C00", "0x1.0p-32", "1.5e+00", "+qnan", "-inf"].map((each) => [
        each,
        "constant.numeric",
      ]),
    ),
  '%pair = type { i8 }\n@s = constant [4 x i8] c"a;b\\00"': {
    "%pair": "entity.name.type",
    "a;b": "string.quoted.double",
    "\\00": "constant.character.escape",
  },
  "!4 = !DIBasicType(size: 32, encoding: DW_ATE_signed)\n  #dbg_value(i32 %a)": {
    size: "variable.other.property",
    DW_ATE_signed: "constant.other.enum",
    "#dbg_value": "keyword.other.debug-record",
  },
  '/* load\nstore */ fence\nsource_filename = "unclosed\nret': {
    store: "comment.block",
    fence: "keyword.other.instruction",
    ret: "keyword.control",
  },
  "; RUN: llc -mcpu=gfx942 < %s | FileCheck --check-prefix=GCN %s\nret": {
    "RUN:": "keyword.other.lit",
    gfx942: "string.unquoted.target",
    "%s": "constant.other.placeholder",
    "--check-prefix": "variable.parameter.option",
    ret: "keyword.control",
  },
  "; CHECK-NEXT: [[TMP:%[0-9]+]] = add {{.*}} [[A]]\n; GFX11: v_mov\n; gfx9-NOT: s_nop": {
    "CHECK-NEXT:": "keyword.other.filecheck",
    "GFX11:": "keyword.other.filecheck",
    "gfx9-NOT:": "keyword.other.filecheck",
    "[[TMP:%[0-9]+]]": "variable.other.capture",
    "[[A]]": "variable.other.capture",
    "{{.*}}": "string.regexp",
    "= add": "meta.filecheck",
  },
  "; TODO: later\n; Function Attrs: nounwind\n; wavelens: mcpu=gfx942": {
    "; TODO: later": "comment.line.semicolon",
    "; Function Attrs: nounwind": "comment.line.semicolon",
    "wavelens:": "keyword.other.wavelens",
  },
};

for (const [text, expected] of Object.entries(CASES)) {
  test(JSON.stringify(text), async () => {
    const scopes = await scopesIn(text);
    for (const [token, scope] of Object.entries(expected))
      assert.equal(scopes.get(token), `${scope}.llvm`, token);
  });
}
