"""The barriers that only some lanes of a wave reach, by the branch that parts the lanes."""

from collections.abc import Generator
from typing import NamedTuple

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.barriers import may_be_barrier, path_to_barrier, path_with_arguments, starts_barrier
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Lanes
from wavelens.analysis.live_code import is_reached
from wavelens.analysis.purity import is_removable
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction

_MOST_BLOCKS_TO_RETURN = 8
_MOST_BLOCKS_TRIED = 8


class Barrier(NamedTuple):
    call: Call
    path: tuple[str, ...]
    """The functions through which the call comes to the barrier. There are none if it is one itself."""


def parted_barriers(facts: Facts) -> Generator[None, None, dict[Instruction, list[Barrier]]]:
    """In source order. It yields wherever it may be paused."""
    calls = facts.function.calls_to(may_be_barrier) if len(facts.function.blocks) > 1 else []
    barriers = []
    for call in (each for each in calls if each.block.index):
        path = () if starts_barrier(call) else path_to_barrier(call, facts)
        if path is not None:
            barriers.append(Barrier(call, path))
    if not barriers:
        return {}
    lanes = facts.get(Lanes)
    branches = yield from lanes.parting_branches(each.call.block for each in barriers)
    parted: dict[Instruction, list[Barrier]] = {}
    for call, any_path in barriers:
        if call.block in branches and is_reached(call, facts):
            path = path_with_arguments(call, facts) if any_path else ()
            if path is not None:
                parted.setdefault(branches[call.block], []).append(Barrier(call, path))
    witnessed = {}
    for branch, affected in parted.items():
        blocks = list(dict.fromkeys(each.call.block for each in affected))
        for place, block in enumerate(blocks[:_MOST_BLOCKS_TRIED]):
            if lanes.keeps_some_lanes_from(block, branch):
                witnessed[branch] = [each for each in affected if each.call.block not in blocks[:place]]
                break
            yield
    return witnessed


def is_early_return(branch: Instruction) -> bool:
    """Whether the lanes that go one of its ways leave the function without doing anything more."""
    return any(map(_only_returns, branch.block.successors))


def _only_returns(block: Block) -> bool:
    for _ in range(_MOST_BLOCKS_TO_RETURN):
        if not all(map(_has_no_effect, block.instructions[:-1])) or len(block.successors) > 1:
            return False
        if not block.successors:
            return block.terminator is not None and block.terminator.opcode == "ret"
        block = block.successors[0]
    return False


def _has_no_effect(instruction: Instruction) -> bool:
    return is_removable(instruction) or (called_intrinsic(instruction) or "").startswith("llvm.lifetime.")
