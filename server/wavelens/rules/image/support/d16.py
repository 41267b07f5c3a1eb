"""What the rules for 16-bit image results share."""

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.image.support.operations import reports_faults
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.syntax import types


def returning_halves(call: Call, facts: Facts) -> Rewriter | None:
    """Starts a fix in which the call returns halves instead of floats. None if it cannot."""
    processor = facts.target.processor
    if processor is None or "16-bit-insts" not in processor.features or call.type.scalar is not types.FLOAT:
        return None
    arguments = NamedArguments(call)
    if reports_faults(arguments):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, arguments.intrinsic, type=call.type.with_scalar(types.HALF))
    return rewrite
