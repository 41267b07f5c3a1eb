"""`wavelens uniformity`."""

import sys
from argparse import Namespace
from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.cli.dot import as_dot
from wavelens.cli.functions import chosen_functions, report_syntax_errors
from wavelens.cli.machine_formats import dump_json
from wavelens.cli.options import open_one
from wavelens.cli.terminal import Style, visible
from wavelens.ide.graph import graph_of
from wavelens.ide.summary import summary_of
from wavelens.text.buffer import without_end


def run(options: Namespace) -> int:
    analyzer = open_one(options.path, options)
    functions = chosen_functions(analyzer, options)
    if options.format == "json":
        sys.stdout.write(dump_json([_as_json(facts) for facts in functions]))
    elif options.format == "dot":
        sys.stdout.write(as_dot(map(graph_of, functions)))
    else:
        style = Style(sys.stdout)
        print("\n\n".join("\n".join(_annotated(facts, style)) for facts in functions))
    return report_syntax_errors(analyzer, options.path, "what does not parse counts as divergent")


def _as_json(facts: Facts) -> dict[str, object]:
    target = facts.target
    uniformity = facts.get(Uniformity) if target.is_amdgpu else None
    return {
        "function": facts.function.name,
        "divergent": [value.text for value in uniformity.divergent_values] if uniformity else [],
        "divergent_branches": [f"%{block.name}" for block in uniformity.divergent_branches]
        if uniformity
        else [],
        "divergent_uses": [
            {"value": use.value.text, "line": use.user.line + facts.function.scope.segment.start + 1}
            for use in (uniformity.temporal_uses if uniformity else ())
        ],
        "mcpu": target.processor.name if target.processor else None,
        "wave_size": target.wave_size,
    }


def _annotated(facts: Facts, style: Style) -> Iterator[str]:
    function = facts.function
    segment, span = function.scope.segment, function.span
    marks: dict[int, str] = {}
    remarks: dict[int, list[str]] = {}
    if facts.target.is_amdgpu:
        uniformity = facts.get(Uniformity)
        marks = {value.span.line: "divergent" for value in uniformity.divergent_values}
        marks |= {block.instructions[-1].line: "div. branch" for block in uniformity.divergent_branches}
        for source in uniformity.sources:
            if source.value.name and uniformity.is_divergent(source.value):
                remarks.setdefault(source.value.span.line, []).append(f"{source.value.text} {source.reason}")
        for use in uniformity.temporal_uses:
            remark = f"{use.value.text} leaves the divergent loop at %{use.cycle.header.name}"
            remarks.setdefault(use.user.line, []).append(remark)
    width = len(str(segment.start + span.end_line + 1))
    yield style.paint("strong", visible(f"@{function.name}: {summary_of(facts)}"))
    for line in range(span.line, span.end_line + 1):
        number = style.paint("gutter", f"{segment.start + line + 1:{width}} |")
        mark = style.paint("divergent", f"{marks.get(line, ''):11}")
        yield f"{mark} {number} {visible(without_end(segment.lines[line]))}".rstrip()
        for remark in remarks.get(line, ()):
            gutter = style.paint("gutter", f"{'':{width}} =")
            yield f"{'':11} {gutter}   {style.paint('divergent', visible(remark))}"
