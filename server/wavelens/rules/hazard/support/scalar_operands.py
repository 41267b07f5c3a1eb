"""What the rules on scalar operands share: the words for an operand, the notes on why, and the fix."""

from collections.abc import Callable, Iterator, Sequence

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Lanes
from wavelens.analysis.live_code import is_live
from wavelens.analysis.registers.placement import Bank, Registers
from wavelens.analysis.registers.scalar_uses import ScalarUse
from wavelens.analysis.registers.unmet import Unmet, unmet_uses
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir import traits
from wavelens.ir.instructions import Call, Instruction, Local, Operand
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.hazard.support.first_lane import first_lane_of, read_first_lane_at
from wavelens.rules.hazard.support.why import chain_notes
from wavelens.rules.rule import Finding, Note

SCALAR_USE_TRAITS = (
    traits.AMDGPU_INTRINSIC,
    traits.CONVENTION,
    traits.INREG,
    traits.RARE_POINTER,
    traits.UNNAMED_CALLEE,
)
"""A function with none of these has no operand that must be scalar."""
_NOUNS = {
    "rsrc": "descriptor",
    "pointer7": "descriptor in",
    "soffset": "scalar offset",
    "lane": "lane index",
    "m0": "m0 value",
    "lds_base": "LDS address",
    "select_low": "low lane selector",
    "select_high": "high lane selector",
    "inreg": "`inreg` argument",
    "return": "returned value",
    **{f"group{number}": f"descriptor group {number}" for number in range(5)},
}
_IF_LANES_AGREE = "right only if all lanes agree"


def live_unmet_uses(facts: Facts, wanted: Callable[[ScalarUse], bool]) -> Iterator[Unmet]:
    return (each for each in facts.get(unmet_uses) if wanted(each.use) and is_live(each.use.user, facts))


def subject_of(use: ScalarUse) -> str:
    """Such as "the descriptor `%d`"."""
    assert use.value
    return f"the {_NOUNS.get(use.role, use.role.replace('_', ' '))} `{use.value.text}`"


def state_of(unmet: Unmet) -> str:
    """Completes a sentence that starts with the subject."""
    culprit = unmet.placement.culprit
    if unmet.placement.is_divergent or culprit is None:
        return "is divergent"
    cause = "" if culprit is unmet.use.value else f" because of `{culprit.text}`"
    return f"is uniform but in vector registers{cause}"


def finding_for(unmet: Unmet, message: str, fix: Fix | None, facts: Facts) -> Finding:
    use, placement, origin = unmet
    notes: Sequence[Note] = ()
    if placement.culprit:
        notes = [Note(placement.culprit.span, f"`{placement.culprit.text}` {placement.reason}")]
    elif use.operand and origin is use.value:
        notes = chain_notes(facts, use.operand)
    elif isinstance(origin, Local):
        notes = chain_notes(facts, origin)
    where = use.operand or (use.user.callee_span if isinstance(use.user, Call) else use.user)
    return Finding(where, message, fix, notes)


def first_lane_fix(unmet: Unmet, facts: Facts) -> Fix | None:
    """None where the lanes differ by their ids, since reading one of them would make the program wrong."""
    use = unmet.use
    assert use.value
    if use.operand is None:
        reads = [(use.value, use.user)]
        rewrite = _reading_callee(use, facts)
    else:
        operands = _descriptor_parts(unmet, facts) if use.role == "pointer7" else [use.operand]
        reads = [(each.value, each.user) for each in operands if isinstance(each.value, Local)]
        rewrite = read_first_lane_at(operands, facts)
    if rewrite is None or any(_differs_by_id(*read, facts) for read in reads):
        return None
    is_exact = all(each.is_uniform_at(*read) for each in facts.get(_on_every_target) for read in reads)
    names = " and ".join(value.text for value, _ in reads)
    return rewrite.fix(f"Pass {names} through readfirstlane", None if is_exact else _IF_LANES_AGREE)


def _differs_by_id(value: Local, user: Instruction, facts: Facts) -> bool:
    """A descriptor holds each thing that it is made from, so it differs if one of those does."""
    parts = [value]
    if isinstance(value, Call) and is_call_to(value, "make.buffer.rsrc"):
        parts = list(filter(None, value.inputs))
    return any(facts.get(Lanes).differs_whatever_the_data(each, user) for each in parts)


def _on_every_target(facts: Facts) -> list[Uniformity]:
    """What is uniform can depend on the wave size, which the file's RUN lines may not agree on."""
    return [each.get(Uniformity) for each in (facts, *map(facts.for_target, facts.target.alternatives))]


def _reading_callee(use: ScalarUse, facts: Facts) -> Rewriter | None:
    assert isinstance(use.user, Call)
    assert use.value
    rewrite = Rewriter(facts)
    first = first_lane_of(use.value, use.user, rewrite, facts)
    if first is None:
        return None
    rewrite.set_callee(use.user, first)
    return rewrite


def _descriptor_parts(unmet: Unmet, facts: Facts) -> list[Operand]:
    """What a buffer pointer's descriptor is made from, as far as it is not scalar yet."""
    origin, registers = unmet.origin, facts.get(Registers)
    if not isinstance(origin, Instruction):
        return []
    if not (origin.opcode == "addrspacecast" or is_call_to(origin, "make.buffer.rsrc")):
        return []
    return [each for each in origin.operands if registers.of(each).bank is not Bank.SCALAR]
