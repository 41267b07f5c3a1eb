"""Whether a fix may let a result that is in scalar registers move to vector ones."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.needs import Need, scalar_need
from wavelens.analysis.registers.placement import Bank, Registers
from wavelens.ir.instructions import Local, Operand

MAY_LEAVE_SCALARS = "can bring back a waterfall loop"


def is_scalar(use: Operand, facts: Facts) -> bool:
    return facts.get(Registers).of(use).bank is Bank.SCALAR


def risk_of_following(result: Local, source: Operand, facts: Facts) -> str | None:
    """For a fix after which `result` is wherever `source` is. It matters only if something needs a scalar."""
    is_harmless = is_scalar(source, facts) or scalar_need(result, facts) is Need.NONE
    return None if is_harmless else MAY_LEAVE_SCALARS


def is_needed_as_scalar(result: Local, facts: Facts) -> bool:
    return scalar_need(result, facts) is Need.CERTAIN
