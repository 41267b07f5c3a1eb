"""The intrinsics that llc puts into divergent branches, as each lane sees them.

They pass masks of lanes along, and a lane's own bit says which way it goes.
"""

import numpy as np

from wavelens.semantics.arrays.elementwise import lanewise
from wavelens.semantics.arrays.forms import Builder, Form, Request, always
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.values import Array, LaneValue, data_of
from wavelens.semantics.arrays.votes import ballot
from wavelens.syntax import types


def _own_bit(group: Group, mask: LaneValue) -> Array:
    return data_of(mask).astype(np.uint64) >> group.lane_numbers.astype(np.uint64) & 1 != 0


def _entering(group: Group, enters: LaneValue, mask: Form) -> LaneValue:
    """With the lanes that wait meanwhile."""
    return enters, ballot(mask, group, ~data_of(enters))


def _if(request: Request) -> Operation:
    mask = request.setting.form(types.member(request.result_type, 1))
    return lambda group, condition: _entering(group, condition, mask)


def _else(request: Request) -> Operation:
    return lambda group, waiting: _entering(group, _own_bit(group, waiting), request.operand(0))


def _if_break(request: Request) -> Operation:
    union = lanewise(np.bitwise_or)
    return lambda group, condition, left: union(group, ballot(request.result, group, condition), left)


BUILDERS: dict[str, Builder] = {
    "if": _if,
    "else": _else,
    "if.break": _if_break,
    "loop": always(_own_bit),
    "end.cf": always(lambda group, mask: None),
}
