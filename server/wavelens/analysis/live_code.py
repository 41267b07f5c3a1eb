"""Whether an instruction reaches instruction selection, or is dead code that llc drops first."""

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.analysis.purity import is_removable
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.constants import IntConstant
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction

_MAX_USERS_FOLLOWED = 64


def is_live(instruction: Instruction, facts: Facts) -> bool:
    """An intrinsic whose result goes unused counts as dead, unless it is atomic or constrained."""
    return is_reached(instruction, facts) and (
        not may_go_unused(instruction) or _feeds_an_effect(instruction)
    )


def is_reached(instruction: Instruction, facts: Facts) -> bool:
    """Whether a path leads to it that no constant condition rules out."""
    return instruction.block.index in facts.get(_live_blocks)


def may_go_unused(instruction: Instruction) -> bool:
    intrinsic = called_intrinsic(instruction)
    if intrinsic is None:
        return is_removable(instruction)
    return bool(instruction.name) and "atomic" not in intrinsic and ".constrained." not in intrinsic


def _feeds_an_effect(instruction: Instruction) -> bool:
    """Whether its result reaches something that must stay. With too many users to follow, it is taken to."""
    seen = {*instruction.users}
    pending = [*seen]
    while pending and len(seen) <= _MAX_USERS_FOLLOWED:
        user = pending.pop()
        if not may_go_unused(user):
            return True
        pending += (each for each in dict.fromkeys(user.users) if each not in seen)
        seen.update(user.users)
    return bool(pending)


def _live_blocks(facts: Facts) -> set[int]:
    function = facts.function
    processor = facts.target.processor
    # llc removes a whole function that asks for a wave size that the GPU lacks.
    asks_for_wave32 = "+wavefrontsize32" in function.attributes.strings.get("target-features", "")
    is_removed = asks_for_wave32 and processor is not None and 32 not in processor.wave_sizes
    if is_removed or function.prototype.linkage == "available_externally":
        return set()
    live = {0}
    pending = function.blocks[:1]
    for block in pending:
        for successor in taken_successors(block, facts):
            if successor.index not in live:
                live.add(successor.index)
                pending.append(successor)
    return live


def taken_successors(block: Block, facts: Facts) -> list[Block]:
    """All of them, unless the block ends in a branch or a switch on a known value."""
    branch, successors = block.terminator, block.successors
    if (
        branch is None
        or branch.opcode not in ("br", "switch")
        or not 1 < len(successors) == branch.target_count
    ):
        return successors
    bits = facts.get(KnownBitsAnalysis).of(branch.operands[0].value)
    if bits is None or bits.constant is None:
        return successors
    if branch.opcode == "br":
        return [successors[0] if bits.constant else successors[1]]
    default, *arms = successors
    for case, arm in zip(branch.operands[1:], arms, strict=False):
        if isinstance(case.value, IntConstant) and case.value.value == bits.constant:
            return [arm]
    return [default]
