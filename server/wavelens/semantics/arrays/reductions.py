"""`llvm.vector.reduce.*` and the update of `atomicrmw`, each built from a binary operation."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from wavelens.semantics.arrays import floats, integers
from wavelens.semantics.arrays.elementwise import elementwise
from wavelens.semantics.arrays.forms import Builder, Request, always
from wavelens.semantics.arrays.group import Group, Operation
from wavelens.semantics.arrays.values import LaneValue, rearranged
from wavelens.semantics.integers import Formula

_STEPS = {
    **{name: name for name in ("add", "mul", "and", "or", "xor", "fadd", "fmul")},
    **{name: f"llvm.{name}" for name in ("smin", "smax", "umin", "umax")},
    **{f"f{name}": f"llvm.{name}num" for name in ("min", "max")},
    **{f"f{name}": f"llvm.{name}" for name in ("minimum", "maximum", "minimumnum", "maximumnum")},
}
_UPDATES = {
    **_STEPS,
    "sub": "sub",
    "fsub": "fsub",
    "min": "llvm.smin",
    "max": "llvm.smax",
    "usub_sat": "llvm.usub.sat",
}
_UPDATE_FORMULAS: dict[str, Formula] = {
    "nand": lambda width, old, new: (old & new) ^ width.mask,
    "uinc_wrap": lambda width, old, limit: width.choose(old >= limit, 0, width.wrap(old + 1)),
    "udec_wrap": lambda width, old, limit: width.choose(
        (old == 0) | (old > limit), limit, width.wrap(old - 1)
    ),
    "usub_cond": lambda width, old, new: width.choose(old >= new, width.wrap(old - new), old),
}


def _binary(name: str, request: Request) -> Operation:
    build: Callable[[Request], Operation] = integers.BUILDERS.get(name) or floats.BUILDERS[name]
    return build(replace(request, name=name, operand_types=[request.result_type] * 2))


def _reduction(step: str, request: Request) -> Operation:
    """A float sum or product has a first operand to start from, and goes in order."""
    combine, count = _binary(step, request), request.operands[-1].elements

    def operation(group: Group, *operands: LaneValue) -> LaneValue:
        *start, vector = operands
        elements = (rearranged(partial(_column, index), vector) for index in range(count))
        return reduce(partial(combine, group), (*start, *elements))

    return operation


def _column(index: int, array: LaneValue) -> LaneValue:
    return array[:, index]


def _update_by_formula(formula: Formula, request: Request) -> Operation:
    return elementwise(request, integers.on_arrays(formula, request.result.bits))


BUILDERS: dict[str, Builder] = {
    **{f"llvm.vector.reduce.{name}": partial(_reduction, step) for name, step in _STEPS.items()},
    **{f"atomicrmw {name}": partial(_binary, step) for name, step in _UPDATES.items()},
    **{f"atomicrmw {name}": partial(_update_by_formula, each) for name, each in _UPDATE_FORMULAS.items()},
    "atomicrmw xchg": always(lambda group, old, new: new),
}
