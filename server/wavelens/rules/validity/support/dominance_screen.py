"""A quick pass that clears the uses that their definitions plainly dominate, which nearly all are."""

from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Instruction


def suspect_users(facts: Facts) -> list[Instruction]:
    """The instructions that need a full check. Every one that has an undominated use is among them."""
    escaping = [
        each
        for each in facts.function.instructions
        if (users := each.users) and (users[0].index <= each.index or users[-1].block is not each.block)
    ]
    suspects: dict[Instruction, None] = {}
    phis: dict[Instruction, None] = {}
    for value in escaping:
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
