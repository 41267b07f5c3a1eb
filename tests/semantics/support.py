"""Runs straight-line code on `semantics` alone, with no machine."""

import numpy as np

from tests.support.ir import function_of, target_of
from wavelens.ir.instructions import Call, Local
from wavelens.semantics.arrays.group import Group
from wavelens.semantics.arrays.meanings import Meanings
from wavelens.semantics.arrays.values import UNDEFINED, as_bits, data_of, in_every_lane, marks_of


def group_of(wave_size=64, mask=-1, waves=1):
    group = Group(waves * wave_size, wave_size)
    active = np.array([bool(mask & (1 << lane)) for lane in range(group.size)])
    group.active = None if active.all() else active
    return group


def returned_by(function, arguments=(), group=None, cpu="gfx942"):
    group = group or group_of()
    meanings = Meanings(function, target_of(function, cpu, group.wave_size))
    values = dict(zip(function.arguments, arguments, strict=True))

    def value_of(operand):
        return values[operand.value] if isinstance(operand.value, Local) else meanings.constant(operand.value)

    *body, end = function.instructions
    with np.errstate(all="ignore"):
        for each in body:
            operands = map(value_of, each.arguments if isinstance(each, Call) else each.operands)
            values[each] = meanings.operation(each)(group, *operands)
    return value_of(end.operands[0])


def call(result, callee, *operands, group=None, cpu="gfx942", attributes=""):
    """Each operand is the text of a constant, or a type and an array. `@@` stands for `@llvm.amdgcn.`."""
    given = {f"{each[0]} %a{n}": each[1] for n, each in enumerate(operands) if isinstance(each, tuple)}
    texts = [f"{each[0]} %a{n}" if isinstance(each, tuple) else each for n, each in enumerate(operands)]
    line = f"%r = call {result} {callee.replace('@@', '@llvm.amdgcn.')}({', '.join(texts)})"
    text = f"define {result} @f({', '.join(given)}) {attributes} {{\n{line}\nret {result} %r\n}}"
    return returned_by(function_of(text), given.values(), group, cpu)


def lanes_of(value, size=1, lanes=None):
    """As the wave model holds them: bits, None for poison or undefined, and a tuple for a vector."""
    data, marks = in_every_lane(as_bits(data_of(value)), size).astype(object), marks_of(value)
    if marks is not None:
        data = np.where(marks >= UNDEFINED, None, data)
    rows = data.tolist() if lanes is None else data[lanes].tolist()
    return [tuple(row) if isinstance(row, list) else row for row in rows]
