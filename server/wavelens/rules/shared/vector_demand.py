"""Which elements of a vector can affect the program."""

from wavelens.ir.instructions import Instruction, Local
from wavelens.rules.shared.vector_elements import constant_position, is_short_vector, shuffle_picks

_MAX_VECTORS_FOLLOWED = 32

CASTS = frozenset(
    {"bitcast", "trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
)
# Integer division is missing because a poison element there is undefined behaviour, used or not.
_ELEMENTWISE = CASTS | {
    *("add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "icmp", "select", "freeze"),
    *("fneg", "fadd", "fsub", "fmul", "fdiv", "frem", "fcmp"),
}

_Origins = dict[int, int]
"""For some positions in a vector, the element of the original that reaches each."""


def demanded_elements(vector: Local) -> list[int]:
    """The positions that matter, in order. Any other element may become poison.

    Elements are followed through shuffles, `insertelement` and operations that work element by element.
    """
    assert is_short_vector(vector.type)
    everything = list(range(vector.type.count))
    demanded: set[int] = set()
    pending: list[tuple[Local, _Origins]] = [(vector, {each: each for each in everything})]
    allowance = _MAX_VECTORS_FOLLOWED
    while pending:
        value, origins = pending.pop()
        for user in value.users:
            position = constant_position(user) if user.opcode == "extractelement" else None
            if position is not None and user.operands[0].value is value:
                demanded.update([origins[position]] if position in origins else [])
            elif allowance and user.users and (passed := _passed_on(value, origins, user)) is not None:
                allowance -= 1
                pending.append((user, passed))
            else:
                demanded.update(origins.values())
            if len(demanded) == len(everything):
                return everything
    return sorted(demanded)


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
