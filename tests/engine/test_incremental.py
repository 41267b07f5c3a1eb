import random
from pathlib import Path

import pytest

from tests.support.engine import analyzer_of
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.fixing import edits_for
from wavelens.text.span import Edit, Span

EXAMPLES = [path.read_text() for path in sorted((Path(__file__).parents[2] / "examples").glob("*.ll"))]
MODULE = """; RUN: llc -mtriple=amdgcn -mcpu=gfx1100
%pair = type { i32, i32 }
define amdgpu_kernel void @first(ptr addrspace(1) %out, %pair %both) #0 !reqd_work_group_size !0 {
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
  %wave = lshr i32 %tid, 5
  %same = call i32 @llvm.amdgcn.readlane.i32(i32 %wave, i32 0)
  %half = extractvalue %pair %both, 1
  switch i32 %half, label %done [
    i32 0, label %store
  ]
store:
  store i32 %same, ptr addrspace(1) %out
  br label %done
done:
  ret void
}

define i32 @second() #1 {
  %given = call i32 @helper()
  %same = call i32 @llvm.amdgcn.readlane.i32(i32 %given, i32 0)
  ret i32 %same
}

define i32 @third(i32 inreg %u) {
  %1 = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)
  ret i32 %1
}

declare i32 @helper() nodivergencesource
declare i32 @llvm.amdgcn.readlane.i32(i32, i32)
attributes #0 = { nounwind }
attributes #1 = { "target-cpu"="gfx900" }
!0 = !{i32 64, i32 1, i32 1}
"""
FRAGMENTS = [
    *[
        "{",
        "}",
        "(",
        ")",
        "[",
        "]",
        '"',
        ";",
        "/*",
        "*/",
        ",",
        "=",
        "%",
        "@",
        "#",
        "!",
        ":",
        "0",
        "7",
        "x",
        "é",
        "😀",
    ],
    *(
        "",
        " ",
        "\n",
        "\r\n",
        "\r",
        "}\n",
        "define void @new() {\n",
        "declare i32 @helper()\n",
        "  ret void\n",
    ),
    *(
        ";--- part.ll\n",
        ";--- notes.txt\n",
        "; *** IR Dump After Pass on f ***\n",
        "; wavelens: mcpu=gfx942\n",
    ),
    *('target triple = "x86_64"\n', " ; wavelens: ignore=uniform-lane-read", "!0 = !{i32 3, i32 5, i32 1}\n"),
]


def snapshot(analyzer):
    findings = [
        (
            each.rule.name,
            each.span,
            each.message,
            each.function,
            each.notes,
            each.fix and each.fix.title,
            edits_for(each),
        )
        for each in analyzer.results()
    ]
    verdicts = [
        (
            segment.start,
            facts.function.name,
            str(facts.target),
            [each.name for each in facts.get(Uniformity).divergent_values],
        )
        for segment in analyzer.document.segments
        for facts in analyzer.facts_in(segment)
    ]
    return findings, verdicts, [segment.start for segment in analyzer.document.segments]


def random_edit(rng, buffer):
    line = rng.randrange(len(buffer.lines))
    column = rng.randint(0, len(buffer.line(line))) * (rng.random() < 0.7)
    kind = rng.random()
    if kind < 0.15:
        return Edit(Span(line, 0, line + rng.randint(1, 4), 0), "")
    if kind < 0.3:
        return Edit(Span(line, 0, line, 0), rng.choice(buffer.lines))
    return Edit(
        Span(line, column, line + (kind > 0.95), column + rng.choice([0, 0, 1, 5])), rng.choice(FRAGMENTS)
    )


@pytest.mark.parametrize("seed", range(40))
def test_incremental_results_equal_fresh_ones(seed):
    rng = random.Random(seed)
    original = MODULE if seed % 4 else "".join(EXAMPLES)
    analyzer = analyzer_of(original)
    buffer = analyzer.document.buffer
    history = [original]
    for _ in range(40):
        edit = buffer.difference(rng.choice(history)) if rng.random() < 0.2 else random_edit(rng, buffer)
        if edit:
            analyzer.apply(edit)
        history.append(buffer.text)
        if rng.random() < 0.25:
            # An editor's next keystroke may come at any point of the work.
            for _ in zip(range(rng.randrange(4)), analyzer.work(), strict=False):
                pass
        else:
            assert snapshot(analyzer) == snapshot(analyzer_of(buffer.text)), buffer.text


def work_done(old, new):
    """Statements parsed and functions analysed, when `old` is edited into `new`."""
    analyzer = Analyzer(MODULE)
    analyzer.results()
    parsed, analysed = analyzer.document.parser.statements_parsed, analyzer.functions_analysed
    assert old in MODULE
    analyzer.apply(analyzer.document.buffer.difference(MODULE.replace(old, new, 1)))
    analyzer.results()
    return analyzer.document.parser.statements_parsed - parsed, analyzer.functions_analysed - analysed


@pytest.mark.parametrize(
    ("old", "new", "statements", "functions"),
    [
        ("lshr i32 %tid, 5", "lshr i32 %tid, 4", 1, 1),
        ("  %wave =", "  %more = add i32 1, 1\n  %wave =", 1, 1),
        ("i32 0, label %store", "i32 1, label %store", 1, 1),
        ("%pair = type", "\n\n%pair = type", 0, 0),
        ('"gfx900"', '"gfx942"', 1, 1),
        (" nodivergencesource", "", 1, 1),
        ("i32 64, i32 1", "i32 32, i32 1", 1, 1),
        ("gfx1100", "gfx1030", 0, 3),
        ("-mcpu=gfx1100", "-O2 -mcpu=gfx1100", 0, 0),
    ],
)
def test_an_edit_redoes_only_what_it_affects(old, new, statements, functions):
    assert work_done(old, new) == (statements, functions)
