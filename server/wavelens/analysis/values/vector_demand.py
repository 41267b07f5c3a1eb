"""Which elements of a vector can affect the program.

This runs backwards: a vector's demand follows from that of its users. In

    %doubled = fmul <4 x float> %v, splat (float 2.0)
    %swapped = shufflevector <4 x float> %doubled, <4 x float> poison, <2 x i32> <i32 3, i32 1>
    %x = extractelement <2 x float> %swapped, i32 0

only element 0 of %swapped is read, which is element 3 of %doubled, and so element 3 of %v.
"""

from collections.abc import Callable

from wavelens.analysis.facts import Facts
from wavelens.analysis.values.solver import Formula, Solver
from wavelens.analysis.values.vector_elements import constant_position, is_short_vector, shuffle_picks
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.opcodes import FLOAT_OPERATORS, INTEGER_OPERATORS, NUMBER_CASTS
from wavelens.ir.values import Value

# Integer division is missing because a poison element there is undefined behaviour, used or not.
_ELEMENTWISE = (
    NUMBER_CASTS | INTEGER_OPERATORS | FLOAT_OPERATORS | {"fneg", "icmp", "fcmp", "select", "freeze"}
)

_Demand = int
"""One bit for each element that matters."""

_EVERYTHING = -1


def demanded_elements(vector: Local, facts: Facts) -> list[int]:
    """The positions that matter, in order. Any other element may become poison."""
    assert is_short_vector(vector.type)
    demand = facts.get(_solver).of(vector)
    return [position for position in range(vector.type.count) if demand >> position & 1]


def is_elementwise(user: Instruction, vector: Local) -> bool:
    """Whether each element of `vector` affects only the element of `user` in the same position."""
    return (
        user.opcode in _ELEMENTWISE
        and user.type is vector.type.with_scalar(user.type.scalar)
        and _reads(user, vector)
    )


def _solver(facts: Facts) -> Solver[_Demand]:
    return Solver(_Demands())


class _Demands:
    def formula(self, value: Local) -> Formula[_Demand]:
        extracted, passing = 0, {}
        for user in dict.fromkeys(value.users):
            position = constant_position(user) if user.opcode == "extractelement" else None
            if position is not None and user.operands[0].value is value:
                extracted |= 1 << position
            elif (trace_back := _way_back(user, value)) is None:
                return Formula((), lambda: _EVERYTHING)
            elif user.users:
                passing[user] = trace_back
            else:
                # A user that has no users of its own is still being written, so all of it counts.
                extracted |= trace_back(_EVERYTHING)

        def gather(*demands: _Demand) -> _Demand:
            total = extracted
            for trace_back, demand in zip(passing.values(), demands, strict=True):
                total |= trace_back(demand)
            return total

        return Formula(list(passing), gather)

    def of_constant(self, value: Value) -> _Demand:
        return _EVERYTHING

    def unknown(self, value: Local) -> _Demand:
        return _EVERYTHING

    def merge(self, first: _Demand, second: _Demand) -> _Demand:
        return first | second


def _reads(user: Instruction, vector: Local) -> bool:
    """False if the user names the value with another type, as it may in a file with errors."""
    return sum(operand.value is vector for operand in user.operands) == user.inputs.count(vector)


def _way_back(user: Instruction, vector: Local) -> Callable[[_Demand], _Demand] | None:
    """What the user needs of the vector, given what is needed of the user. None if it needs it all."""
    if not (is_short_vector(vector.type) and is_short_vector(user.type)):
        return None
    if is_elementwise(user, vector):
        return lambda demand: demand
    if user.opcode == "insertelement" and user.operands[0].value is vector:
        overwritten = constant_position(user)
        return lambda demand: demand if overwritten is None else demand & ~(1 << overwritten)
    if user.opcode == "bitcast" and _reads(user, vector):
        # After a bitcast to another length, an element comes from all that it shares bits with.
        old, new = vector.type.count, user.type.count
        origins = [(1 << ((at + 1) * old - 1) // new + 1) - (1 << at * old // new) for at in range(new)]
    elif user.opcode == "shufflevector" and _reads(user, vector) and (picks := shuffle_picks(user)):
        origins = [1 << pick.position if pick and pick.vector is vector else 0 for pick in picks]
    else:
        return None

    def trace_back(demand: _Demand) -> _Demand:
        total = 0
        for position, origin in enumerate(origins):
            total |= origin * (demand >> position & 1)
        return total

    return trace_back
