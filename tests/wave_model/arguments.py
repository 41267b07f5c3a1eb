"""The value of each argument in each lane: as given, or else seeded and random."""

import random

from tests.wave_model.values import from_number, wrap


def lane_arguments(function, given, wave_size, seed):
    """A list of per-lane values for each parameter's name."""
    names = [parameter.name for parameter in function.parameters]
    given = given if isinstance(given, dict) else dict(zip(names[: len(given)], given, strict=True))
    if unknown := given.keys() - names:
        raise ValueError(f"@{function.name} has no argument {min(unknown)}; it has {names}")
    rng = random.Random(seed)
    # Wide values tell lanes apart; narrow ones hit equalities, valid shifts and short loops.
    width = rng.choice([3, 6, 12, 256])
    arguments = {}
    for parameter in function.parameters:
        if parameter.name in given:
            value = given[parameter.name]
        elif function.is_kernel or "inreg" in parameter.attributes:
            value = _random_value(rng, width, parameter.type, parameter.attributes)
        else:
            value = [
                _random_value(rng, width, parameter.type, parameter.attributes) for _ in range(wave_size)
            ]
        lanes = list(value) if isinstance(value, list | range) else [value] * wave_size
        if len(lanes) != wave_size:
            raise ValueError(f"{parameter.name} has {len(lanes)} values for {wave_size} lanes")
        arguments[parameter.name] = [_bits(value, parameter.type) for value in lanes]
    return arguments


def _bits(value, type):
    if value is None:
        return type.splat(None)
    if type.kind == "vector":
        return tuple(_bits(element, type.element) for element in value)
    return from_number(value, type) if isinstance(value, float) else wrap(value, type.bits)


def _random_value(rng, width, type, attributes):
    if type.kind == "vector":
        return tuple(_random_value(rng, width, type.element, attributes) for _ in range(type.count))
    if type.kind == "ptr":
        return rng.randrange(1, 1 << 20) << 8
    if type.kind == "float":
        return rng.getrandbits(type.bits) if width > type.bits else rng.randint(-(1 << width), 1 << width) / 4
    if "range" in attributes:
        low, high = map(int, attributes["range"][1:])
        return low + rng.randrange(wrap(high - low, type.bits))
    return rng.getrandbits(width)
