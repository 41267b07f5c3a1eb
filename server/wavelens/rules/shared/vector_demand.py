"""Which elements of a vector can affect the program."""

from collections.abc import Sequence

from wavelens.amdgpu.immediates.decoded import listing
from wavelens.ir.instructions import Instruction, Local
from wavelens.rules.shared.opcodes import FLOAT_OPERATORS, INTEGER_OPERATORS, NUMBER_CASTS
from wavelens.rules.shared.vector_elements import constant_position, is_short_vector, shuffle_picks
from wavelens.syntax.types import Type

_MAX_VECTORS_FOLLOWED = 32

# Integer division is missing because a poison element there is undefined behaviour, used or not.
_ELEMENTWISE = (
    NUMBER_CASTS | INTEGER_OPERATORS | FLOAT_OPERATORS | {"fneg", "icmp", "fcmp", "select", "freeze"}
)

_Origins = dict[int, set[int]]
"""For some positions in a vector, the elements of the original that reach each."""


def demanded_elements(vector: Local) -> list[int]:
    """The positions that matter, in order. Any other element may become poison.

    Elements are followed through shuffles, `insertelement`, bitcasts and elementwise operations.
    """
    assert is_short_vector(vector.type)
    everything = list(range(vector.type.count))
    demanded: set[int] = set()
    pending: list[tuple[Local, _Origins]] = [(vector, {each: {each} for each in everything})]
    allowance = _MAX_VECTORS_FOLLOWED
    while pending:
        value, origins = pending.pop()
        for user in value.users:
            position = constant_position(user) if user.opcode == "extractelement" else None
            if position is not None and user.operands[0].value is value:
                demanded.update(origins.get(position, ()))
            elif allowance and user.users and (passed := _passed_on(value, origins, user)) is not None:
                allowance -= 1
                pending.append((user, passed))
            else:
                demanded.update(*origins.values())
            if len(demanded) == len(everything):
                return everything
    return sorted(demanded)


def describe_demand(used: Sequence[int]) -> str:
    """Such as `only elements 0 and 2 are used`."""
    if len(used) == 1:
        return f"only element {used[0]} is used"
    is_run = len(used) > 2 and used[-1] - used[0] + 1 == len(used)
    return f"only elements {f'{used[0]} to {used[-1]}' if is_run else listing(used)} are used"


def is_elementwise(user: Instruction, vector: Local) -> bool:
    """Whether each element of `vector` affects only the element of `user` in the same position."""
    return (
        user.opcode in _ELEMENTWISE
        and user.type is vector.type.with_scalar(user.type.scalar)
        and _reads(user, vector)
    )


def _reads(user: Instruction, vector: Local) -> bool:
    """False if it names the value with another type."""
    return sum(operand.value is vector for operand in user.operands) == user.inputs.count(vector)


def _passed_on(value: Local, origins: _Origins, user: Instruction) -> _Origins | None:
    if is_elementwise(user, value):
        return origins
    if user.opcode == "bitcast" and _reads(user, value):
        return _regrouped(origins, value.type, user.type)
    if user.opcode == "insertelement" and user.operands[0].value is value:
        overwritten = constant_position(user)
        return {position: origin for position, origin in origins.items() if position != overwritten}
    if user.opcode == "shufflevector" and _reads(user, value) and (picks := shuffle_picks(user)):
        return {
            position: origins[pick.position]
            for position, pick in enumerate(picks)
            if pick and pick.vector is value and pick.position in origins
        }
    return None


def _regrouped(origins: _Origins, source: Type, result: Type) -> _Origins | None:
    """After a bitcast to another length, an element comes from all that it shares bits with."""
    if not (is_short_vector(source) and is_short_vector(result)):
        return None
    regrouped: _Origins = {}
    for position, elements in origins.items():
        first, last = position * result.count, (position + 1) * result.count - 1
        for overlapping in range(first // source.count, last // source.count + 1):
            regrouped.setdefault(overlapping, set()).update(elements)
    return regrouped
