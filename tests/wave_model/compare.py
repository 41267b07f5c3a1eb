"""Checks that a rewritten function does what the original did, in every lane."""

import random

from tests.wave_model.errors import UndefinedBehavior
from tests.wave_model.machine import run
from tests.wave_model.values import elements


def random_masks(wave_size, seed):
    """Execution masks, none empty: full ones, then dense, even and sparse ones, a prefix and a lone lane."""
    rng = random.Random(seed)
    full = (1 << wave_size) - 1

    def bits():
        return rng.getrandbits(wave_size)

    def lane():
        return 1 << rng.randrange(1, wave_size)

    partial = [full - 1, bits() | bits(), bits(), bits() & bits(), bits() << (wave_size // 2) & full]
    return [full] * 4 + [mask | lane() for mask in partial] + [lane() - 1, lane()]


def assert_same_lanes(before_text, after_text, wave_size, seed=0, *, function=None, masks=None, **options):
    """Asserts that `after_text` refines `before_text`, and returns how many defined values it compared.

    Both run once per mask on the same random inputs. Return values, stores and external calls must agree,
    except that poison may become anything, and that a run with undefined behaviour promises nothing.
    `options` go to `run`.
    """
    rng = random.Random(seed)
    compared = 0
    for mask in masks or random_masks(wave_size, seed):
        setup = {"seed": rng.getrandbits(32), "wave_index": rng.randrange(16), **options}
        setup |= {"wave_size": wave_size, "mask": mask}
        try:
            before = run(before_text, function, **setup)
        except UndefinedBehavior:
            continue
        where = f"mask {mask:#x}, seed {setup['seed']}, wave {setup['wave_index']}"
        try:
            after = run(after_text, function, **setup | {"arguments": list(before.arguments.values())})
        except UndefinedBehavior as error:
            raise AssertionError(f"new undefined behaviour ({where}): {error}") from None
        for lane in range(wave_size):
            compared += _compare(_effects(before, lane), _effects(after, lane), f"lane {lane} ({where})")
    assert compared, "vacuous: the original never returned, stored or passed on a defined value"
    return compared


def _effects(result, lane):
    """All that a lane did, as (what, scalars)."""
    effects = [
        (f"store to {store.address:#x} in space {store.space}", elements(store.value))
        for store in result.stores
        if store.lane == lane
    ]
    effects += [
        (f"call to @{call.callee}", sum(map(elements, call.arguments), ()))
        for call in result.calls
        if call.lane == lane
    ]
    if lane in result.returned:
        effects.append(("return", elements(result.returned[lane])))
    return effects


def _compare(before, after, where):
    outlines = [[(what, len(values)) for what, values in effects] for effects in (before, after)]
    assert outlines[0] == outlines[1], f"{where}: {before} became {after}"
    defined = 0
    for (what, old), (_, new) in zip(before, after, strict=True):
        assert all(a in (None, b) for a, b in zip(old, new, strict=True)), (
            f"{where}: {what}: {old} became {new}"
        )
        defined += len(old) - old.count(None)
    return defined
