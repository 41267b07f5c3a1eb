"""Whether a call reaches instruction selection, or is dead code that llc drops first."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction
from wavelens.rules.rewriting.purity import is_removable
from wavelens.rules.shared.per_function import per_function

_MAX_USERS_FOLLOWED = 64


def is_live(call: Call, facts: Facts) -> bool:
    """An intrinsic whose result goes unused counts as dead, unless it is an atomic."""
    return is_reached(call, facts) and (not _may_go_unused(call) or _feeds_an_effect(call))


def is_reached(instruction: Instruction, facts: Facts) -> bool:
    """Whether a path leads to it that no constant condition rules out."""
    return instruction.block.index in _live_blocks(facts)


def _may_go_unused(instruction: Instruction) -> bool:
    intrinsic = intrinsic_of(instruction)
    return bool(instruction.name and "atomic" not in intrinsic) if intrinsic else is_removable(instruction)


def _feeds_an_effect(call: Call) -> bool:
    seen = {*call.users}
    pending = [*seen]
    while pending and len(seen) <= _MAX_USERS_FOLLOWED:
        user = pending.pop()
        if not _may_go_unused(user):
            return True
        pending += (each for each in dict.fromkeys(user.users) if each not in seen)
        seen.update(user.users)
    return bool(pending)


@per_function
def _live_blocks(facts: Facts) -> set[int]:
    function = facts.function
    processor = facts.target.processor
    # llc removes a whole function that asks for a wave size that the GPU lacks.
    asks_for_wave32 = "+wavefrontsize32" in function.attributes.strings.get("target-features", "")
    is_removed = asks_for_wave32 and processor is not None and 32 not in processor.wave_sizes
    if is_removed or "available_externally" in function.header.shape.words:
        return set()
    live = {0}
    pending = function.blocks[:1]
    for block in pending:
        for successor in _taken_successors(block, facts):
            if successor.index not in live:
                live.add(successor.index)
                pending.append(successor)
    return live


def _taken_successors(block: Block, facts: Facts) -> list[Block]:
    branch = block.terminator
    if branch is None or branch.opcode != "br" or len(block.successors) != 2:
        return block.successors
    bits = facts.known_bits.of(branch.operands[0].value)
    return (
        block.successors if bits is None or bits.constant is None else [block.successors[not bits.constant]]
    )
