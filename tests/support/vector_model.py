"""Runs straight-line vector code, with a small model of buffer and image hardware.

It reads the text itself, so it shares nothing with the rules. A value is a list of elements. An element is a
constant's text, a symbol, a tuple that says where it was loaded from, or None where it is undefined.
"""

import re

_OPERAND = re.compile(r"(?:<(\d+) x \w+>|\w+) (<[^>]*>|[^\s,()]+)")
_BYTES = {"i8": 1, "i16": 2, "half": 2, "i32": 4, "float": 4, "i64": 8}
_ZEROS = ("0.0", "0.000000e+00", "zeroinitializer")


def observed(function, broadcasts=False):
    """What each store writes and each call to `@use` sees. With `broadcasts`, the GPU is gfx12 or later."""
    values, seen = {}, []
    for line in function.splitlines()[1:-2]:
        name, operation = re.fullmatch(r"\s*(?:(%\S+) = )?(.*)", line).groups()
        opcode, rest = operation.split(" ", 1)
        if opcode == "call":
            result, callee, rest = re.fullmatch(r"(.*?) @([\w.]+)\((.*)\)", rest).groups()
        operands = [_read(*each, values) for each in _OPERAND.findall(rest.partition(" to ")[0])]
        if opcode != "call":
            values[name] = _compute(opcode, operands, rest)
        elif callee == "use":
            seen += operands
        elif ".store" in callee:
            dmask = int(operands[1][0]) if ".image." in callee else 2 ** len(operands[0]) - 1
            seen.append(_texel(operands[0], dmask, broadcasts))
        else:
            values[name] = _load(callee, result, operands)
    return seen


def refines(after, before):
    """Whether everything that was defined is the same."""
    return all(
        old in (None, new)
        for news, olds in zip(after, before, strict=True)
        for new, old in zip(news, olds, strict=True)
    )


def _read(count, text, values):
    if text.startswith("<"):
        return [_read(*each, values)[0] for each in _OPERAND.findall(text[1:-1])]
    if text.startswith("%"):
        return values.get(text) or [f"{text}[{index}]" for index in range(int(count or 1))]
    return [None if text in ("undef", "poison") else "0" if text in _ZEROS else text] * int(count or 1)


def _compute(opcode, operands, text):
    match opcode, operands:
        case "extractelement", [vector, [index]]:
            return [vector[int(index)]]
        case "insertelement", [vector, scalar, [index]]:
            return vector[: int(index)] + scalar + vector[int(index) + 1 :]
        case "shufflevector", [first, second, mask]:
            return [index and (first + second)[int(index)] for index in mask]
        case "bitcast", [vector] if _count(text.partition(" to ")[2]) != len(vector):
            return _regrouped(vector, _count(text.partition(" to ")[2]))
        case "bitcast" | "freeze", [vector]:
            return [each and (opcode, each) for each in vector]
    assert opcode == "add"
    return [f"{operands[0][0]}+{text.rpartition(' ')[2]}"]


def _count(type):
    return int(type[1:].partition(" ")[0]) if type.startswith("<") else 1


def _regrouped(vector, count):
    """Each element is cut into `count` pieces, and those are dealt out evenly."""
    pieces = [each and (piece, each) for each in vector for piece in range(count)]
    groups = (tuple(pieces[start : start + len(vector)]) for start in range(0, len(pieces), len(vector)))
    return [group if all(group) else None for group in groups]


def _texel(data, dmask, broadcasts):
    """Enabled components take the data in order, and the others take the GPU's default."""
    registers = iter(data)
    default = data[0] if broadcasts else "0"
    return [next(registers, None) if dmask >> component & 1 else default for component in range(4)]


def _load(callee, result, operands):
    count, element = re.fullmatch(r"<?(?:(\d+) x )?(\w+)>?", result).groups()
    positions = range(int(count or 1))
    if ".image." in callee:
        enabled = (("texel", each) for each in range(4) if int(operands[0][0]) >> each & 1)
        return [next(enabled, None) for _ in positions]
    base, _, distance = operands[1][0].partition("+")
    if ".format" in callee:
        return [("texel", base, distance, position) for position in positions]
    size = _BYTES[element]
    start = int(distance or 0)
    if size * len(positions) >= 4:
        start -= start % 4  # A dword load ignores the low bits of its address.
    return [("bytes", base, start + position * size, size) for position in positions]
