"""`uniformity`, `explain` and `rule`."""

import json
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.support import needs
from tests.support.samples import EXAMPLES, WATERFALL, line_of
from wavelens.rules.registry import all_rules

PATH = EXAMPLES / "waterfall.ll"


def test_uniformity_as_json(wavelens):
    assert json.loads(wavelens("uniformity", PATH, "--format", "json").out) == [
        {
            "function": "lookup",
            "divergent": ["%tid", "%hit", "%row", "%descriptor", "%x", "%scaled", "%cell"],
            "divergent_branches": ["%search"],
            "divergent_uses": [{"value": "%i", "line": line_of(WATERFALL, "%row =")}],
            "mcpu": "gfx1100",
            "wave_size": 32,
        }
    ]


def test_uniformity_as_text_marks_lines(wavelens):
    lines = wavelens("uniformity", PATH).out.splitlines()
    marks = {line.partition("|")[2].split()[0]: line[:11].strip() for line in lines if "|   " in line}
    assert (marks["%tid"], marks["%next"], marks["br"]) == ("divergent", "", "div. branch")
    assert any("%i leaves the divergent loop at %search" in line for line in lines)


def test_uniformity_of_one_function(wavelens):
    Path("a.ll").write_text('define void @f(i32) { ret void }\ndefine void @"g h"(i32 %x) { ret void }\n')
    for name, expected in (("@f", ["%0"]), ("g h", ["%x"])):
        [function] = json.loads(wavelens("uniformity", "a.ll", "--function", name, "--format", "json").out)
        assert function["divergent"] == expected
    assert wavelens("uniformity", "a.ll", "--function", "h") == (
        2,
        "",
        "wavelens: a.ll defines no function @h\n",
    )


def test_uniformity_says_when_part_of_the_file_does_not_parse(wavelens):
    Path("a.ll").write_text("define amdgpu_kernel void @f() {\n  %x = add i32 1\n  ret void\n}\n")
    ran = wavelens("uniformity", "a.ll", "--format", "json")
    assert (ran.status, json.loads(ran.out)[0]["divergent"]) == (1, ["%x"])
    assert "a.ll:2: expected" in ran.err


def test_graphviz_draws_the_dot_graph_and_names_stay_text(wavelens):
    name = '"a\\22]; x [label=<b> &lt; \\5CN"'
    Path("a.ll").write_text(WATERFALL.replace("%search", f"%{name}").replace("search:", f"{name}:"))
    dot = wavelens("uniformity", "a.ll", "--format", "dot").out
    svg = subprocess.run(
        [needs.program("dot"), "-Tsvg"], input=dot, capture_output=True, text=True, check=True
    )
    drawn = list(ElementTree.fromstring(svg.stdout).iter())
    texts = [element.text for element in drawn if element.tag.endswith("text")]
    assert {f"%{name}", "divergent branch", "loop with a divergent exit"} <= set(texts)
    assert sum(element.get("class") == "node" for element in drawn) == 3


def test_explain_prints_the_chain_to_the_source(wavelens):
    out = wavelens("explain", f"{PATH}:{line_of(WATERFALL, '%descriptor =')}").out
    steps = [
        (int(line.split()[1]), line[line.rindex("(") + 1 : -1])
        for line in out.splitlines()
        if "  line " in line
    ]
    assert "%descriptor is divergent." in out
    assert steps == [
        (line_of(WATERFALL, "%descriptor ="), "operand"),
        (line_of(WATERFALL, "%row ="), "exit of a divergent loop"),
        (line_of(WATERFALL, "br i1"), "operand"),
        (line_of(WATERFALL, "%hit ="), "operand"),
        (line_of(WATERFALL, "%tid ="), "source"),
    ]


@pytest.mark.parametrize(
    ("needle", "words"),
    [
        ("%next =", "%next is uniform."),
        ("%tid =", "Known bits: 0 to 1023"),
        ("%x =", "warning["),
        ("br i1", "This branch is divergent."),
        ("store float", "Its operand %scaled is divergent."),
        ("target triple", "has no value and no findings"),
    ],
)
def test_explain_has_something_for_each_kind_of_line(wavelens, needle, words):
    assert words in wavelens("explain", f"{PATH}:{line_of(WATERFALL, needle)}").out


@pytest.mark.parametrize(
    ("place", "cause"), [("", "expected FILE:LINE"), (":0", "no line 0"), (":999", "no line 999")]
)
def test_explain_refuses_a_bad_place(wavelens, place, cause):
    ran = wavelens("explain", f"{PATH}{place}")
    assert (ran.status, cause in ran.err) == (2, True)


def test_rule_lists_and_shows_pages(wavelens):
    assert [line.split()[0] for line in wavelens("rule").out.splitlines()] == list(all_rules())
    assert "tensor.load.to.lds.d2" in wavelens("rule", "tensor-short-form").out
    assert "did you mean `tensor-short-form`" in wavelens("rule", "tensor-short").err


@pytest.mark.parametrize(
    ("size", "cause"),
    [
        *((each, "expected X[,Y[,Z]]") for each in ("", "16x16", "1,2,3,4", "8,", "²")),
        ("0", "not 0"),
        ("64,32", "not 2048"),
    ],
)
def test_a_bad_workgroup_size_names_its_fault(wavelens, size, cause):
    ran = wavelens("check", f"--workgroup-size={size}")
    assert (ran.status, ran.err.startswith("wavelens: --workgroup-size: "), cause in ran.err) == (
        2,
        True,
        True,
    )
