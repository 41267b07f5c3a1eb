"""A quick pass that clears the uses that their definitions plainly dominate, which nearly all are."""

from wavelens.analysis.facts import Facts
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Instruction
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Form, Role
from wavelens.syntax.statement import Shape


def suspect_users(facts: Facts) -> list[Instruction]:
    """Includes each instruction that has a use that is not dominated."""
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
                if facts.dominators.dominates(home, block):
                    cleared = block
                else:
                    suspects[user] = None
    if phis and not _are_dominated(list(phis), facts):
        suspects |= phis
    return list(suspects)


def _are_dominated(phis: list[Instruction], facts: Facts) -> bool:
    edges = {
        (value.block, phi.statement.holes[hole])
        for phi in phis
        for value, hole in zip(phi.inputs, _label_holes(phi.statement.shape), strict=True)
        if isinstance(value, Instruction)
    }
    for home, label in edges:
        source = facts.function.blocks_by_name.get(canonical(label))
        if source and source is not home and home.index and not facts.dominators.dominates(home, source):
            return False
    return True


@bounded_cache(1024)
def _label_holes(phi: Shape) -> list[int]:
    """Where the label of each entry with a local value is."""
    labels = (mention.hole for mention in phi.node.mentions if mention.role is Role.BLOCK)
    return [
        hole for hole, entry in zip(labels, phi.node.operands, strict=True) if entry.value.form is Form.LOCAL
    ]
