"""Only `syntax` and `ir` know how a statement is stored. Everything above them uses the IR's accessors."""

import ast
from pathlib import Path

import pytest

import wavelens

ROOT = Path(wavelens.__file__).parent
# A shape can only be reached through a statement, and other things are called `shape` too.
ATTRIBUTES = {"statement", "statements", "holes", "mention", "function_header", "statements_with"}
PATHS = {("function", "header"), ("function", "source"), ("outline", "top_level"), ("operand", "node")}
MODULES = {f"wavelens.syntax.{name}" for name in ("statement", "nodes", "splitter", "shape_cache")}
PLAIN_ENUMS = {"Kind", "Role"}


def trespasses(source):
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Attribute):
            owner = getattr(node.value, "attr", None) or getattr(node.value, "id", None)
            if node.attr in ATTRIBUTES or (owner, node.attr) in PATHS:
                yield node.lineno
        elif isinstance(node, ast.ImportFrom):
            names = {each.name for each in node.names} - PLAIN_ENUMS
            if any({node.module, f"{node.module}.{name}"} & MODULES for name in names):
                yield node.lineno


def test_nothing_above_the_ir_reaches_into_statements():
    paths = [path for path in ROOT.rglob("*.py") if path.relative_to(ROOT).parts[0] not in ("syntax", "ir")]
    found = [f"{path.relative_to(ROOT)}:{line}" for path in paths for line in trespasses(path.read_bytes())]
    assert paths
    assert found == []


@pytest.mark.parametrize(
    "source",
    [
        "call.statement.text",
        "facts.function.header.problem",
        "from wavelens.syntax.nodes import Kind, Form",
        "from wavelens.syntax import statement",
    ],
)
def test_a_trespass_is_noticed(source):
    assert list(trespasses(source))
