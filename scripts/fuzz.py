"""Fuzzes the parser and the edit path with atheris (`pip install atheris`). Not part of CI.

python scripts/fuzz.py SCRATCH_FOLDER examples -max_total_time=600 -max_len=3000

An input is a text, then any number of edits, each after a NUL byte: line, column, lines and columns to
remove, and the new text. Nothing may raise, no fix may break the syntax, and incremental results must
equal fresh ones.
"""

import sys

import atheris

with atheris.instrument_imports(include=["wavelens"]):
    from wavelens.engine import fixing, runner
    from wavelens.engine.analyzer import Analyzer
    from wavelens.ide.hints import hints_between
    from wavelens.ide.hover import hover_at
    from wavelens.rules.registry import all_rules
    from wavelens.syntax.parser import Parser
    from wavelens.text.span import Edit, Span

    all_rules()

_parser = Parser()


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
        line, column, lines, columns = edit[:4].ljust(4, b"\0")
        line %= len(buffer.lines)
        span = buffer.clamp(Span(line, column % 100, line + lines % 3, column % 100 + columns % 8))
        analyzer.apply(Edit(span, edit[4:].decode("utf-8", "surrogateescape")))
        hover_at(analyzer, "file:///a.ll", *span[:2])
    list(hints_between(analyzer, "file:///a.ll", 0, len(buffer.lines)))
    if edits:
        assert summary(analyzer) == summary(Analyzer(buffer.text, parser=_parser))
    fixed = fixing.fix_all(analyzer, unsafe=True)
    if fixed.counts:
        assert syntax_errors(Analyzer(fixed.text, parser=_parser)) <= syntax_errors(analyzer)


def reraise(_: object) -> None:
    raise


if __name__ == "__main__":
    runner.report_failure = fixing.report_failure = reraise
    atheris.Setup(sys.argv, run_one)
    atheris.Fuzz()
