"""Phis and the labels that instructions name."""

from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction
from wavelens.syntax.nodes import Role
from wavelens.text.span import SegmentSpan


def leading_phis(block: Block) -> list[Instruction]:
    for count, instruction in enumerate(block.instructions):
        if instruction.opcode != "phi":
            return block.instructions[:count]
    return block.instructions


def label_spans(instruction: Instruction) -> list[SegmentSpan]:
    """Where each of its `targets` is written."""
    return [label.span for label in instruction.site.references(Role.BLOCK)]
