"""Fuzzes the parser and the edit path with atheris (`pip install atheris`). Not part of CI.

python scripts/fuzz.py SCRATCH_FOLDER examples -max_total_time=600 -max_len=3000

An input is a text, then any number of edits, each after a NUL byte: line, column, lines and columns to
remove, and the new text. Nothing may raise, no fix may break the syntax, and incremental results must
equal fresh ones.
"""

import sys
from random import Random

import atheris

with atheris.instrument_imports(include=["wavelens"]):
    from wavelens.engine import fixing, runner
    from wavelens.engine.analyzer import Analyzer
    from wavelens.engine.steps import finish
    from wavelens.ide.completion import complete
    from wavelens.ide.hints import hints_between
    from wavelens.ide.hover import hover_at
    from wavelens.ide.navigation import references_at
    from wavelens.ide.rename import renumber
    from wavelens.ide.semantic_tokens import encoded_tokens
    from wavelens.ide.structure import entries, folds
    from wavelens.rules.registry import all_rules
    from wavelens.syntax.parser import Parser
    from wavelens.text.span import Edit, Span

    all_rules()

_parser = Parser()

# Byte-wise mutation seldom finds a whole marker line by itself.
PASTED_LINES = [
    "; ModuleID = 'a'",
    "; __CLANG_OFFLOAD_BUNDLE____START__ hip",
    ";--- a.ll",
    ";--- a.txt",
    "*** IR Dump After X on f ***",
    "# *** IR Dump After X (x) ***:",
    "; Preheader:",
    "+  ret void",
    " entry:",
    "@@ -1 +1 @@",
    "Pixel Shader LLVM IR:",
    "```",
    "--- |",
    "",
    "/*",
    "*/",
    "}",
    "; wavelens: llvm-version=17",
    "define void @void a::f<int>(int*)(ptr %p) #0 !dbg !4 {",
    "  call void @void a::f<int>(int*)(ptr @f(int)::x), !dbg !7",
    "@f(int)::x = global float f0x3F800000",
    "  %1 = fadd float 0.1, +inf",
    "  switch i32 0, label %5 [",
    "  ]",
    "5: ; preds = %0, %5",
    "!4 = !{}",
    "attributes #0 = { cold }",
    "^0 = gv : (noUnwind : 1)",
]


def mutate(data: bytes, max_size: int, seed: int) -> bytes:
    """Half of the time, adds one of those lines to the text, or an edit that inserts it."""
    random = Random(seed)
    choice, line = random.random(), random.choice(PASTED_LINES).encode() + b"\n"
    if choice < 0.5:
        return atheris.Mutate(data, max_size)
    if choice < 0.75:
        at = data.rfind(b"\n", 0, random.randint(0, len(data))) + 1
        return (data[:at] + line + data[at:])[:max_size]
    place = bytes([random.randint(1, 255), 100, random.randint(3, 5), 8])
    return (data + b"\0" + place + line)[:max_size]


def tokens(analyzer: Analyzer) -> str:
    return ",".join(filter(None, encoded_tokens(analyzer)))


def summary(analyzer: Analyzer) -> list[tuple[object, ...]]:
    return [(each.rule.name, each.span, each.message, fixing.edits_for(each)) for each in analyzer.results()]


def syntax_errors(analyzer: Analyzer) -> int:
    return sum(each.rule.name == "syntax-error" for each in analyzer.results())


def run_one(data: bytes) -> None:
    text, *edits = data.split(b"\0")
    analyzer = Analyzer(text.decode("utf-8", "surrogateescape"), parser=_parser)
    buffer = analyzer.document.buffer
    for edit in edits[:8]:
        analyzer.results()
        tokens(analyzer)
        line, column, lines, columns = edit[:4].ljust(4, b"\0")
        line %= len(buffer.lines)
        span = buffer.clamp(Span(line, column % 100, line + lines % 3, column % 100 + columns % 8))
        analyzer.apply(Edit(span, edit[4:].decode("utf-8", "surrogateescape")))
        hover_at(analyzer, "file:///a.ll", *span[:2])
        finish(complete(analyzer, *span[:2]))
        finish(references_at(analyzer, *span[:2]))
        buffer.edited(renumber(analyzer, span.line))
    [
        hint.tooltip
        for hints in hints_between(analyzer, "file:///a.ll", 0, len(buffer.lines))
        for hint in hints
    ]
    [*entries(analyzer), *folds(analyzer)]
    if edits:
        fresh = Analyzer(buffer.text, parser=_parser)
        assert summary(analyzer) == summary(fresh)
        assert tokens(analyzer) == tokens(fresh)
    fixed = fixing.fix_all(analyzer, unsafe=True)
    if fixed.counts:
        assert syntax_errors(Analyzer(fixed.text, parser=_parser)) <= syntax_errors(analyzer)


def reraise(_: object) -> None:
    raise


if __name__ == "__main__":
    runner.report_failure = fixing.report_failure = reraise
    atheris.Setup(sys.argv, run_one, custom_mutator=mutate)
    atheris.Fuzz()
