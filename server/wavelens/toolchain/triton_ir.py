"""Reads names and block shapes from Triton's own IR, in `NAME.ttgir`. What is not understood is skipped."""

import posixpath
import re
from collections.abc import Iterator

from wavelens.ir.kernel_names import KernelNames, SourceArgument, SourcePlace
from wavelens.syntax.names import spell_name

_KERNEL = re.compile(r"tt\.func public @([\w.$]++)\((.*)")
_ARGUMENT = re.compile(r"%[\w.$-]++: ([^%]*+)")
_TYPE = re.compile(r"!tt\.ptr<(?P<pointee>\w++)|(?P<scalar>\w++)")
_DIVISIBILITY = re.compile(r"tt\.divisibility = ([0-9]{1,9})")
_NAMED_LOCATION = re.compile(r'loc\("([\w.]++)"\((#loc[0-9]*+)\)\)')
_LOCATION = re.compile(r"^(#loc[0-9]*+) = (.*)", re.MULTILINE)
_PLACE = re.compile(r'loc\("([^"]*+)":([0-9]{1,9}):([0-9]{1,9})\)')
_CALL_SITE = re.compile(r"loc\(callsite\((#loc[0-9]*+) at ")
_OPERATION = re.compile(r"^ *+(?:(%[\w.$-]++) = )?(.*) loc\((#loc[0-9]*+)\)$", re.MULTILINE)
_VALUE = re.compile(r"%[\w.$-]++")
_TENSOR = r"tensor<((?:[0-9]{1,9}x)++)"
_DOT = re.compile(rf"tt\.dot\w*+ [^:\n]*+: {_TENSOR}[^*\n]*+\* {_TENSOR}")
_ACCESS = re.compile(
    rf"(?:tt\.(?:load|store|atomic_rmw)|amdg\w*+\.buffer_\w++|ttg\.async_copy\w*+) [^\n]*?{_TENSOR}"
)
_MAX_SHAPES = 3


def names_in(text: str) -> KernelNames | None:
    kernel = _KERNEL.search(text)
    if kernel is None:
        return None
    arguments = tuple(map(_argument, _ARGUMENT.findall(kernel[2])))
    # A tensor descriptor becomes several arguments of the LLVM function, so later positions would be wrong.
    lined_up = next((index for index, each in enumerate(arguments) if each.type is None), len(arguments))
    return KernelNames(spell_name(kernel[1]), arguments[:lined_up], tuple(_variables(text)))


def arguments_in(text: str) -> tuple[SourceArgument, ...]:
    kernel = _KERNEL.search(text)
    return tuple(map(_argument, _ARGUMENT.findall(kernel[2]))) if kernel else ()


def block_shapes_in(text: str) -> tuple[str, ...]:
    """M×N×K of each matrix product, or with none the shapes of the blocks that are loaded and stored.

    Constants such as `BLOCK_M` are folded away before any file is written, so only their effect is left.
    """
    products = (
        [*left.split("x")[:-2], right.split("x")[-2], left.split("x")[-2]]
        for left, right in (_DOT.findall(text) if "tt.dot" in text else ())
    )
    shapes = list(products) or [each.split("x")[:-1] for each in _ACCESS.findall(text)]
    return tuple(dict.fromkeys("×".join(shape) for shape in shapes))[:_MAX_SHAPES]


def _argument(text: str) -> SourceArgument:
    name, kind, divisibility = _NAMED_LOCATION.search(text), _TYPE.match(text), _DIVISIBILITY.search(text)
    return SourceArgument(
        name[1] if name else None,
        kind and (kind["scalar"] or f"*{kind['pointee']}"),
        int(divisibility[1]) if divisibility else 1,
    )


def _variables(text: str) -> Iterator[tuple[SourcePlace, str]]:
    """Triton names every step of `x = tl.load(p + i)` after `x`. Only the last step has the value of `x`."""
    locations = dict(_LOCATION.findall(text))
    steps: dict[str, tuple[SourcePlace, str]] = {}
    inner_steps: set[str] = set()
    for result, operation, location in _OPERATION.findall(text):
        if named := _named_place(locations, location):
            operands = (each for each in _VALUE.findall(operation) if each in steps)
            # A later line that uses the name again, as `x += 1` does, is another assignment.
            inner_steps.update(each for each in operands if _is_same_assignment(steps[each], named))
            if result:
                steps[result] = named
    yield from dict.fromkeys(named for result, named in steps.items() if result not in inner_steps)


def _is_same_assignment(step: tuple[SourcePlace, str], user: tuple[SourcePlace, str]) -> bool:
    (_, step_line, _), (_, user_line, _) = step[0], user[0]
    return step[1] == user[1] and user_line <= step_line


def _named_place(locations: dict[str, str], location: str) -> tuple[SourcePlace, str] | None:
    text = locations.get(location, "")
    if inlined := _CALL_SITE.match(text):
        text = locations.get(inlined[1], "")
    named = _NAMED_LOCATION.match(text)
    place = _PLACE.match(locations.get(named[2], "")) if named else None
    if not (named and place):
        return None
    return (posixpath.basename(place[1]), int(place[2]), int(place[3])), named[1]
