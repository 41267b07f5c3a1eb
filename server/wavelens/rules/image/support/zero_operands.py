"""Switches an image call to the form that lacks an operand."""

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.shared.named_arguments import NamedArguments


def without_operand(
    call: Call, facts: Facts, operand: str, word: str, new_word: str = "", unsafe: str | None = None
) -> Fix | None:
    """`word` is the part of the intrinsic's name that stands for the operand."""
    arguments = NamedArguments(call)
    words = (new_word if each == word else each for each in arguments.intrinsic.split("."))
    shorter = ".".join(filter(None, words))
    rewrite = Rewriter(facts)
    rewrite.change_call(call, shorter, arguments.changed(**{operand: None}))
    return rewrite.fix(f"Use {shorter}", unsafe)
