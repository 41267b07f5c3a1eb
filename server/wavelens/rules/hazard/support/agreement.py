"""What the rules on scalar operands ask about the values that the lanes really hold."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes.lanes import Agreement, Lanes
from wavelens.ir.instructions import Instruction, Local, Operand


def may_disagree(use: Operand, facts: Facts) -> bool:
    """Whether there are inputs for which the lanes that run its user hold different values."""
    return facts.get(Lanes).agreement(use.value, use.user) is Agreement.DIFFERS


def certainly_differs(value: Local, user: Instruction, facts: Facts) -> bool:
    return facts.get(Lanes).agreement(value, user) is Agreement.DIFFERS
