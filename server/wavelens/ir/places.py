"""Where functions and instructions stand in the document, for results that outlive their segment."""

from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction
from wavelens.text.span import Span


def header_span(function: Function) -> Span:
    return function.source.header_span.shifted(function.scope.segment.start)


def span_of(instruction: Instruction) -> Span:
    return instruction.span.shifted(instruction.function.scope.segment.start)


def line_of(instruction: Instruction) -> int:
    return instruction.line + instruction.function.scope.segment.start
