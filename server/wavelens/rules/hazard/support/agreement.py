"""What the rules on scalar operands ask about the values that the lanes really hold."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.lane_values import lane_values
from wavelens.ir.instructions import Instruction, Local, Operand
from wavelens.rules.hazard.disagreement import disagreement_in


def may_disagree(use: Operand, facts: Facts) -> bool:
    """Whether it comes from a real source of divergence, and nothing shows that the lanes agree after all."""
    return disagreement_in(facts).differs_at(use)


def certainly_differs(value: Local, user: Instruction, facts: Facts) -> bool:
    return len(set(lane_values(value, facts) or ())) > 1
