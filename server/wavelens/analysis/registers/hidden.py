"""Finds where a `readfirstlane` would tell LLVM that a value which it calls divergent is in fact uniform."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from wavelens.analysis.call_graph import intrinsics_called
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import (
    LANE_INTRINSICS,
    Lanes,
    Parting,
    assumed_parting,
    from_atomics_or_arguments,
    reads_row,
)
from wavelens.analysis.live_code import is_live
from wavelens.analysis.registers.placement import Bank, Registers
from wavelens.analysis.registers.scalar_uses import Otherwise
from wavelens.analysis.registers.unmet import unmet_uses
from wavelens.analysis.uniformity.propagation import Caution
from wavelens.analysis.uniformity.sources import find_seeds
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Instruction, Local
from wavelens.syntax.types import I1

_MOST_VALUES = 256
# Each costs one more run of the uniformity analysis.
_MOST_PLACES = 8


class Cost(NamedTuple):
    user: Instruction
    value: Local
    is_waterfall: bool
    """Otherwise it is a branch on exec."""


def hidden_uniforms(facts: Facts) -> dict[Instruction, list[Cost]]:
    """Each value that is worth a `readfirstlane`, with the costs that go away."""
    function = facts.function
    is_lane_aware = any(
        name in LANE_INTRINSICS and not name.startswith("llvm.") for name in facts.get(intrinsics_called)
    )
    if not is_lane_aware or "optnone" in function.attributes:
        return {}
    remaining = [each for each in _costs(facts) if _may_hide(each, facts) and is_live(each.user, facts)]
    places = dict.fromkeys(
        filter(None, (_where_it_hides(facts, each.value, each.user) for each in remaining))
    )
    found = {}
    for place in list(places)[:_MOST_PLACES]:
        supposed = _once_read(facts, place)
        cured = [each for each in remaining if _is_cured(each, supposed)]
        if cured and (place.type is not I1 or any(_guards_much(each, facts) for each in cured)):
            found[place] = cured
            remaining = [each for each in remaining if each not in cured]
    return found


def _costs(facts: Facts) -> Iterator[Cost]:
    for branch in facts.get(assumed_parting).branches:
        if branch.opcode in ("br", "switch") and branch.inputs and (tested := branch.inputs[0]):
            yield Cost(branch, tested, is_waterfall=False)
    for use, placement, _ in facts.get(unmet_uses):
        if use.otherwise is Otherwise.LOOPS and placement.is_divergent and use.value:
            yield Cost(use.user, use.value, is_waterfall=True)


def _may_hide(cost: Cost, facts: Facts) -> bool:
    """A quick first test."""
    real = facts.get(Uniformity).at(Caution.REAL_SOURCES)
    return real.is_divergent_at(cost.value, cost.user) and cost.value not in facts.get(
        from_atomics_or_arguments
    )


def _guards_much(cost: Cost, facts: Facts) -> bool:
    """Reading a condition takes more than masking exec once, so it pays only for a loop or a waterfall."""
    blocks = Parting(facts, [cost.user]).region
    cycles = facts.get(Cycles)
    return cost.is_waterfall or any(cycle.header in blocks for cycle in cycles)


def _is_cured(cost: Cost, supposed: Facts) -> bool:
    if not supposed.get(Uniformity).is_uniform_at(cost.value, cost.user):
        return False
    return not cost.is_waterfall or supposed.get(Registers).at(cost.value, cost.user).bank is Bank.SCALAR


def _where_it_hides(facts: Facts, value: Local, user: Instruction) -> Instruction | None:
    """For a use on which all lanes agree, the one value that makes LLVM think otherwise.

    That is where the lanes come to agree, such as the last step of a reduction. If there are several such
    places, it is the first value that depends on them all.
    """
    lanes, uniformity = facts.get(Lanes), facts.get(Uniformity)
    evaluator = lanes.for_any_caller
    if not (isinstance(value, Instruction) and lanes.layout.is_wave_size_known):
        return None
    # A kernel with rows may well have short ones, such as 16 by 16, unlike the usual launch.
    if not evaluator.term(value, user.block).is_same or (lanes.layout.shape is None and facts.get(reads_row)):
        return None

    def causes(each: Instruction) -> list[Local]:
        return [other for other in dict.fromkeys(each.inputs) if other and uniformity.is_divergent(other)]

    roots, pending = [], [value]
    for each in pending:
        if len(pending) > _MOST_VALUES:
            return None
        if each in uniformity.seeds.sources or not all(
            evaluator.term(cause).is_same for cause in causes(each)
        ):
            roots.append(each)
        else:
            pending += (
                cause for cause in causes(each) if isinstance(cause, Instruction) and cause not in pending
            )
    # A constant, such as `id < 0`, wants folding rather than reading.
    if any(evaluator.term(root).number is not None for root in roots):
        return None
    # Inlining and promoting slots to registers cure an assumed divergence without any help.
    real = uniformity.at(Caution.REAL_SOURCES).causes
    if not roots or not all(real[root.index] and root.opcode != "addrspacecast" for root in roots):
        return None
    for _ in pending:
        if (
            len(roots) == 1
            or len(causes(value)) != 1
            or not isinstance(cause := causes(value)[0], Instruction)
        ):
            break
        value = cause
    return roots[0] if len(roots) == 1 else value


def _once_read(facts: Facts, value: Local) -> Facts:
    """The facts if the value were passed through `readfirstlane`."""
    seeds = facts.get(find_seeds)
    sources = {each: source for each, source in seeds.sources.items() if each is not value}
    pinned = {**seeds.always_uniform, value: "is read from the first lane"}
    return facts.supposing(
        find_seeds, replace(seeds, sources=sources, always_uniform=pinned, read_first=value)
    )
