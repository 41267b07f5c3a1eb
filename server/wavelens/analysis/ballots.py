"""Finds the ballots of 64 lanes whose upper half is thrown away."""

from collections.abc import Iterator

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.lanes import Agreement, Column, Lanes
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Instruction
from wavelens.syntax import types

_HALF_WAVE = 32


def truncation_that_drops_votes(ballot: Call, facts: Facts) -> Instruction | None:
    """The `trunc` to i32 that is all that becomes of a `ballot.i64` in which lanes 32 to 63 may vote."""
    uses = list(_uses_through_variables(ballot))
    if not uses or not all(each.opcode == "trunc" and each.type is types.I32 for each in uses):
        return None
    truncation = next((each for each in uses if not _picks_lanes_on_purpose(each)), None)
    if truncation is None or facts.get(_reads_an_upper_half) or not _upper_lanes_may_vote(ballot, facts):
        return None
    return truncation


def _uses_through_variables(value: Instruction) -> Iterator[Instruction]:
    """Its users. Where one stores it in a variable, as unoptimised code does, those of the variable."""
    holders = {value: None}
    pending = [value]
    for holder in pending:
        for user in holder.users:
            loads = _loads_after_store(user, holder) if user.opcode == "store" else None
            if loads is None:
                yield user
                continue
            pending += (each for each in loads if each not in holders)
            holders |= dict.fromkeys(loads)


def _loads_after_store(store: Instruction, stored: Instruction) -> list[Instruction] | None:
    """None unless it stores to a variable whose address is used for nothing but loads and stores."""
    pointer = store.local_operand(1)
    if not isinstance(pointer, Instruction) or store.local_operand(0) is not stored:
        return None
    variable = pointer.local_operand(0) if pointer.opcode == "addrspacecast" else pointer
    if not (isinstance(variable, Instruction) and variable.opcode == "alloca"):
        return None
    if any(each.opcode not in ("load", "store") for each in pointer.users):
        return None
    return [each for each in pointer.users if each.opcode == "load"]


def _picks_lanes_on_purpose(truncation: Instruction) -> bool:
    """A constant mask names the lanes that the author wants, and `mbcnt.lo` takes only the lower half."""
    return all(
        is_call_to(user, "mbcnt.lo")
        or (user.opcode == "and" and isinstance(user.operands[1].value, IntConstant))
        for user in _uses_through_variables(truncation)
    )


def _reads_an_upper_half(facts: Facts) -> bool:
    """Code that shifts any ballot down knows of 64 lanes, and may take a second ballot for the other half."""
    ballots = (call for call in facts.function.calls if is_call_to(call, "ballot"))
    return any(
        user.opcode in ("lshr", "ashr") and user.type is types.I64
        for ballot in ballots
        for user in _uses_through_variables(ballot)
    )


def _upper_lanes_may_vote(ballot: Call, facts: Facts) -> bool:
    lanes, vote = facts.get(Lanes), ballot.arguments[0].value
    if lanes.layout.items <= _HALF_WAVE or lanes.agreement(vote, ballot) is Agreement.SAME:
        return False
    voters = lanes.exact.guards(ballot.block).narrowed(lanes.exact.term(vote, ballot.block)).mask.known_part
    if isinstance(voters, Column):
        return any(any(wave[_HALF_WAVE:]) for wave in voters.waves)
    return bool(voters)
