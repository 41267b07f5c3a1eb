"""A quick pass that clears the uses that their definitions plainly dominate, which nearly all are."""

from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Function
from wavelens.ir.instructions import Instruction


def suspect_users(facts: Facts) -> list[Instruction]:
    """The instructions that need a full check. Every one that has an undominated use is among them."""
    suspects: dict[Instruction, None] = {}
    phis: dict[Instruction, None] = {}
    for value in _escaping(facts.function):
        if value.opcode == "invoke":
            suspects |= dict.fromkeys(value.users)
            continue
        cleared = home = value.block
        for user in value.users:
            block = user.block
            if user.opcode == "phi":
                phis[user] = None
            elif block is home:
                if user.index <= value.index:
                    suspects[user] = None
            elif home.index and block is not cleared:
                if facts.get(Dominators).dominates(home, block):
                    cleared = block
                else:
                    suspects[user] = None
    if phis and not _are_dominated(list(phis), facts):
        suspects |= phis
    return list(suspects)


def _escaping(function: Function) -> list[Instruction]:
    """The values that are used above their definition, or below their block."""
    found = [each for user in function.forward_users for each in user.inputs if isinstance(each, Instruction)]
    for block in function.blocks:
        # The entry block dominates all others, but an `invoke` at its end has a result on one edge only.
        candidates = block.instructions if block.index else block.instructions[-1:]
        found += [each for each in candidates if each.users and each.users[-1].block is not block]
    return list(dict.fromkeys(found))


def _are_dominated(phis: list[Instruction], facts: Facts) -> bool:
    edges = {
        (value.block, source)
        for phi in phis
        for value, source in zip(phi.inputs, phi.input_blocks, strict=True)
        if isinstance(value, Instruction)
    }
    return all(
        source is None or source is home or not home.index or facts.get(Dominators).dominates(home, source)
        for home, source in edges
    )
