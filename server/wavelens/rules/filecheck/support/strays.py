"""Turns the comments that were meant as directives into findings."""

from wavelens.ir.scope import Scope
from wavelens.rewrite.plan import Fix, Plan
from wavelens.rules.rule import Finding
from wavelens.syntax.filecheck.strays import Fault, Stray
from wavelens.text.span import SegmentEdit, SegmentSpan


def strays_with(fault: Fault, scope: Scope) -> list[tuple[int, Stray]]:
    index = scope.module.document.checks
    return [each for each in index.of(scope.segment).strays if each[1].fault is fault] if index.runs else []


def rewording(scope: Scope, line: int, start: int, written: str, meant: str | None, message: str) -> Finding:
    span = SegmentSpan(line, start, line, start + len(written))
    if meant is None:
        return Finding(span, message)
    plan = Plan(scope, text_edits=[SegmentEdit(span, meant)])
    return Finding(span, message, Fix(f"Write {meant}", plan, risk="it changes what the test checks"))
