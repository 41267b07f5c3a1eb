"""The commonest fix: a call gives way to a value that already exists."""

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter, Source
from wavelens.rules.rule import Finding

_LONGEST_SHOWN = 32


def shown(source: Source) -> str:
    """A value's text for a message or a title, which have no room for a long constant."""
    text = source.text
    return text if text[0] in "%@" or len(text) <= _LONGEST_SHOWN else "the constant"


def replaced(call: Call, facts: Facts, source: Source, message: str, unsafe: str | None = None) -> Finding:
    rewrite = Rewriter(facts)
    rewrite.replace(call, source)
    return Finding(call, message, rewrite.fix(f"Replace with {shown(source)}", unsafe))
