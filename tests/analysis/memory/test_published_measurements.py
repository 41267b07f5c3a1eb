"""The cost model against measurements on hardware. docs/memory.md names their sources.

Counters and yes-or-no results must come out exactly. Of timings, only the order is checked.
"""

import random
from itertools import combinations

import pytest

from tests.analysis.memory.kernels import access, costs_of, kernel, scattered, strided

X8 = [[*range(a, a + 4), *range(b, b + 4)] for a, b in ((0, 20), (4, 16), (8, 28), (12, 24))]
X16 = [[*range(4), *range(12, 16), *range(20, 28)], [*range(4, 12), *range(16, 20), *range(28, 32)]]


def crossed(groups):
    return lambda a, b: a // 32 == b // 32 and any(a % 32 in each and b % 32 in each for each in groups)


def runs_of(length):
    return lambda a, b: a // length == b // length


def lane_pairs(wave_size):
    """Lane 0 with every other lane, and a seeded sample of the remaining pairs."""
    rest = random.Random(wave_size).sample(list(combinations(range(1, wave_size), 2)), 24)
    return [*((0, lane) for lane in range(1, wave_size)), *rest]


@pytest.mark.parametrize(
    ("size", "extra_cycles"),
    [(4, [0, 2, 6, 14, 30, 62, 62, 62]), (8, [0, 4, 12, 28, 60, 60, 60]), (16, [0, 8, 24, 56, 56, 56])],
)
def test_mi300x_counters_as_the_stride_doubles(size, extra_cycles):
    costs = [strided("gfx942", "load", size, size << step) for step in range(len(extra_cycles))]
    assert [each.conflicts.extra_cycles for each in costs] == extra_cycles


@pytest.mark.parametrize(
    ("cpu", "kind", "size", "first", "second", "others", "together"),
    [
        ("gfx942", "load", 8, 8, 264, 0, runs_of(16)),
        ("gfx942", "load", 16, 16, 528, 0, crossed(X8)),
        ("gfx950", "load", 16, 0, 256, None, crossed(X16)),
        ("gfx950", "load", 8, 0, 256, None, runs_of(32)),
        ("gfx950", "load", 12, 0, 256, None, crossed(X8)),
        ("gfx950", "store", 8, 0, 256, None, runs_of(16)),
        ("gfx1100", "load", 16, 0, 256, None, crossed(X8)),
        ("gfx1201", "load", 16, 0, 256, None, runs_of(8)),
    ],
)
def test_which_pairs_of_lanes_conflict(cpu, kind, size, first, second, others, together):
    for a, b in lane_pairs(64 if cpu.startswith("gfx9") else 32):
        assert scattered(cpu, kind, size, {a: first, b: second}, others).degree == 1 + together(a, b), (a, b)


def test_mi250_takes_a_cycle_for_each_further_lane_in_a_bank():
    for count in range(1, 21):
        conflicts = scattered("gfx90a", "load", 4, {lane: 128 * lane for lane in range(count)})
        assert (conflicts.degree, conflicts.extra_cycles) == (count, count - 1)


@pytest.mark.parametrize(
    ("addresses", "extra_cycles"),
    [
        ({0: 0, 1: 2}, 0),
        (dict(zip([0, 1, 2, 3, 20, 21, 22, 23], range(0, 16, 2), strict=True)), 0),
        ({lane: 128 * lane for lane in range(8)}, 7),
    ],
)
def test_gfx942_reads_of_16_bits(addresses, extra_cycles):
    assert scattered("gfx942", "load", 2, addresses).extra_cycles == extra_cycles


@pytest.mark.parametrize(
    ("kind", "size", "degrees"),
    [("load", 8, [1, 2]), ("load", 16, [1, 2]), ("load", 12, [2, 2, 2]), ("store", 8, [2, 2, 2])],
)
def test_how_many_banks_gfx950_uses(kind, size, degrees):
    distances = [128, 256, 384][: len(degrees)]
    assert [scattered("gfx950", kind, size, {0: 0, 1: each}).degree for each in distances] == degrees


@pytest.mark.parametrize(
    ("cpu", "size", "timings"),
    [
        ("gfx942", 4, [358, 474, 907, 1806, 3601, 7196, 7196]),
        ("gfx1100", 4, [38.5, 39.0, 41.5, 49.5, 68.8, 119.2, 119.0]),
        ("gfx1100", 8, [45.4, 47.1, 55.4, 74.5, 129.9, 128.2]),
        ("gfx1100", 16, [59.0, 66.2, 88.7, 162.6, 156.7]),
        ("gfx1201", 4, [692, 709, 841, 977, 1532, 2897, 2928]),
        ("gfx1201", 8, [787, 888, 1045, 1552, 3096, 3088]),
        ("gfx1201", 16, [1021, 1139, 1675, 3442, 3496]),
        ("gfx1151", 4, [1, 1.03, 1.03, 1.12, 1.93, 3.86]),
    ],
)
def test_degrees_are_in_the_order_of_the_timings(cpu, size, timings):
    degrees = [strided(cpu, "load", size, size << step).conflicts.degree for step in range(len(timings))]
    assert degrees == [min(1 << step, 128 // size) for step in range(len(timings))]
    for (degree, time), (other, other_time) in combinations(zip(degrees, timings, strict=True), 2):
        assert time <= other_time if degree < other else time == pytest.approx(other_time, rel=0.05)


@pytest.mark.parametrize("words", [0, 3, 5, 9, 17, 33, 65, 129])
def test_mi300_odd_strides_and_broadcast_are_free(words):
    assert strided("gfx942", "load", 4, 4 * words).conflicts.degree == 1


def test_gfx1151_with_a_uniform_start_in_a_ring():
    ring = "%k = mul i32 %id, 8; %i = add i32 %k, %n; %wrapped = and i32 %i, 2047; %at = shl i32 %wrapped, 2;"
    [costed], _ = costs_of(kernel(ring + access("load", 4)), "gfx1151")
    assert costed.cost.conflicts.degree == 8


def test_rx_9070_xt_lines_rise_with_the_timings():
    lines = [strided("gfx1201", "load", 4, 4 * words, space=1).lines for words in (1, 8, 16, 32, 64, 256)]
    assert [each.touched for each in lines] == [1, 8, 16, 32, 32, 32]
    assert {each.fewest for each in lines} == {1}
