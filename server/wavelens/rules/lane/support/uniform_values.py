"""The finding for a lane operation whose operand needs no moving."""

from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call, Operand
from wavelens.rules.rule import Finding
from wavelens.rules.shared.replacing import replaced, shown


def needless_move(call: Call, facts: Facts, data: Operand, unsafe: str | None = None) -> Finding:
    return replaced(call, facts, data, f"`{shown(data)}` is already the same in every lane", unsafe)
