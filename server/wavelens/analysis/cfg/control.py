"""Which blocks only some lanes of a wave run, or some run more often than others."""

import re
from collections.abc import Iterable

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import dominator_tree
from wavelens.analysis.facts import Facts, structural
from wavelens.ir.function import Block
from wavelens.ir.instructions import Call, Instruction

_FATAL = re.compile(r"(?<![a-z])(debug|ubsan)?trap(?!e)|abort|assert|panic")


@structural
class ControlDependence:
    """Post-dominance, in which paths to a trap or an endless loop do not count against those that return."""

    def __init__(self, facts: Facts) -> None:
        cycles = facts.get(Cycles)
        self._blocks = facts.function.blocks
        reachable = [block for block in self._blocks if cycles.is_reachable(block)]
        ends = [block for block in reachable if not block.successors]
        traps = set(filter(_is_trap, ends))
        if len(traps) == len(ends):
            # With no other way out, a call that never returns is how the function ends.
            traps = {block for block in traps if not _ends_in_plain_call(block)}
        latches = [each for cycle in cycles.top_level for each in cycle.header.predecessors if each in cycle]
        self._tiers: dict[Block, int] = {}
        reverse: list[list[int]] = [[] for _ in range(len(self._blocks) + 1)]
        for tier, candidates in enumerate(([end for end in ends if end not in traps], latches, ends)):
            pending = [block for block in dict.fromkeys(candidates) if block not in self._tiers]
            reverse[-1] += [block.index for block in pending]
            self._tiers |= dict.fromkeys(pending, tier)
            for block in pending:
                for predecessor in filter(cycles.is_reachable, block.predecessors):
                    if predecessor not in self._tiers:
                        self._tiers[predecessor] = tier
                        pending.append(predecessor)
                    if self._tiers[predecessor] == tier:
                        reverse[block.index].append(predecessor.index)
        self._tree = dominator_tree(reverse, len(self._blocks))

    def regions(self, branches: Iterable[Instruction]) -> dict[Block, Instruction]:
        """Each block between one of the branches and its post-dominator, with the outermost such branch."""
        tree = self._tree

        def widest_first(branch: Instruction) -> tuple[int, int]:
            return self._tiers[branch.block], tree.number[tree.parent[branch.block.index]]

        controlled: dict[Block, Instruction] = {}
        for branch in sorted((each for each in branches if each.block in self._tiers), key=widest_first):
            end = tree.parent[branch.block.index]
            pending = branch.block.successors.copy()
            for block in pending:
                if block.index != end and block not in controlled:
                    controlled[block] = branch
                    pending += block.successors
        return controlled


def stops_program(block: Block) -> bool:
    """Whether only a launch that fails gets here. Without optimisation, a trap need not end its block."""
    return _is_trap(block) or any(isinstance(each, Call) and _is_fatal(each) for each in block.instructions)


def _is_fatal(call: Call) -> bool:
    return bool(_FATAL.search(call.callee_name or ""))


def _is_trap(end: Block) -> bool:
    """Whether it stops the program, as a failed assertion does. `endpgm` ends the wave as a return would."""
    if end.terminator is None or end.terminator.opcode != "unreachable":
        return False
    last = _last_call(end)
    assembly = last.inline_asm if last else None
    return not (is_call_to(last, "endpgm", "cs.chain") or (assembly and "s_endpgm" in assembly.template))


def _ends_in_plain_call(end: Block) -> bool:
    last = _last_call(end)
    return last is not None and not _is_fatal(last)


def _last_call(block: Block) -> Call | None:
    return next((each for each in reversed(block.instructions) if isinstance(each, Call)), None)
