"""Kernels that clang compiles here and now give what NumPy does, optimised or not."""

import numpy as np
import pytest
from ml_dtypes import bfloat16
from numpy.testing import assert_allclose, assert_array_equal

from tests.machine.building import arrays_after, compile_hip


@pytest.fixture(scope="module", params=[("gfx942", "-O0"), ("gfx1201", "-O3")], ids="".join)
def module(request, tmp_path_factory):
    return compile_hip("algorithms", *request.param, tmp_path_factory.mktemp("hip"))


@pytest.fixture
def launch(module):
    return lambda name, grid, shape, *arguments: arrays_after(
        module, grid, arguments, function=name, workgroup_size=shape
    )


@pytest.fixture
def random():
    return np.random.default_rng(3)


def test_tiled_matmul(launch, random):
    a, b = random.integers(-9, 9, (2, 13, 13)).astype(np.float32)
    assert_array_equal(launch("tiled_matmul", (2, 2), (8, 8), a, b, np.zeros_like(a), 13)[2], a @ b)


def test_bitonic_sort(launch, random):
    keys = random.integers(-(1 << 62), 1 << 62, 128)
    assert_array_equal(launch("bitonic_sort", 1, 128, keys)[0], np.sort(keys))


def test_compaction(launch, random):
    values = random.integers(-50, 50, 200, np.int32)
    arrays = launch("keep_positive", 2, 100, values, np.zeros_like(values), np.zeros(1, np.int32))
    assert sorted(arrays[1][: arrays[2][0]]) == sorted(values[values > 0])


def test_recursion(launch):
    numbers = launch("recursion", 1, 70, np.arange(70, dtype=np.int32) % 10)[0]
    assert numbers.tolist() == [0, 1, 1, 2, 3, 5, 8, 13, 21, 34] * 7


def test_virtual_calls(launch):
    sizes = np.arange(80, dtype=np.float32)
    assert_array_equal(launch("virtual_calls", 1, 80, sizes)[0], sizes**2 / np.where(sizes % 3, 1, 2))


def test_structs_by_value(launch, random):
    values = random.integers(0, 1000, 80, np.int32)
    windows = [values[item : item + 3 + item % 5] for item in range(72)]
    expected = [np.sort(window)[len(window) // 2] - window[0] for window in windows]
    assert_array_equal(launch("median", 1, 72, values, np.zeros(72, np.int32))[1], expected)


def test_switch(launch, random):
    def interpreted(item, start):
        value, word = start, (1 << 32) - 1
        for code in (0, 2, 1, 3, 0, 4, 2)[item % 8 :]:
            if code == 0:
                value = value + 7 & word
            if code == 1:
                value = (value << 5 | value >> 27) & word
            if code in (1, 2):
                value ^= value >> 3
            if code == 3 and value % 2 == 0:
                value = int.from_bytes(value.to_bytes(4, "little"), "big")
            if code == 4 and value % 3 == 0:
                return start
        return value

    values = random.integers(0, 1 << 32, 128, np.uint32)
    assert launch("interpreter", 1, 128, values)[0].tolist() == list(
        map(interpreted, range(128), values.tolist())
    )


def test_atomics(launch, random):
    keys = random.integers(1, 900, 192, np.uint32)
    arrays = launch(
        "hash_set", 2, 96, keys, np.zeros(251, np.uint32), np.array([999, 0], np.uint32), np.zeros(1)
    )
    assert sorted(arrays[1][arrays[1] > 0]) == sorted(set(keys))
    assert [*arrays[2], *arrays[3]] == [keys.min(), keys.max(), keys.sum()]


def test_wide_integers(launch, random):
    bases, modulus = random.integers(0, 1 << 63, 128, np.uint64), (1 << 64) - 59
    expected = [pow(base, exponent, modulus) for exponent, base in enumerate(bases.tolist())]
    assert launch("wide_integers", 1, 128, bases, modulus)[0].tolist() == expected


def test_vectors_and_library_functions(launch, random):
    data, items = random.normal(size=(64, 4)).astype(np.float16), np.arange(64)
    arrays = launch("vectors", 1, 64, data, np.zeros(64))
    expected = data[:, ::-1] * 2 + np.maximum(data, data[:, [1, 0, 3, 2]])
    expected[items, items % 4] = -expected[items, (items + 1) % 4]
    assert_array_equal(arrays[0], expected)
    assert_allclose(arrays[1], np.cbrt(items) + np.exp(items / 64), rtol=1e-6)


def test_a_flat_pointer_into_three_memories(launch):
    items = np.arange(96, dtype=np.int32)
    assert_array_equal(launch("three_memories", 1, 96, items)[0], items * np.tile([131, 311, 113], 32))


def test_a_wave_that_waits_for_another(launch):
    assert_array_equal(launch("message", 1, 256, np.arange(256, dtype=np.int32))[0][:32], 255 + np.arange(32))


def test_the_last_work_group_adds_up(launch, random):
    values = random.integers(-99, 99, 1000, np.int32)
    assert launch("grid_sum", 3, 128, values, np.zeros(4, np.int32), 1000)[1][0] == values.sum()


def test_a_struct_as_an_argument(launch, random):
    values = random.integers(-999, 999, 64, np.int16)
    [(_, out)] = launch("by_value", 1, 64, (values, np.zeros(64, np.float32), 2, 0.5)).values()
    assert_array_equal(out, (values >> 2) * 0.5)


def test_sparse_rows(launch, random):
    starts = np.append(0, random.integers(0, 6, 96).cumsum()).astype(np.int32)
    columns, x = random.integers(0, 50, starts[-1], np.uint16), random.integers(-9, 9, 50).astype(np.float32)
    sums = np.diff(np.append(0, x[columns].cumsum())[starts])
    y = launch("sparse_rows", 1, 96, starts, columns, x, np.zeros(96, np.float32))[3]
    assert_array_equal(y, sums.sum() - sums)


def test_a_scan_by_dpp(launch, random):
    rows = random.integers(-99, 99, (8, 16), np.int32)
    assert_array_equal(launch("row_scan", 1, 128, rows)[0], rows.cumsum(1))


def test_packed_records(launch, random):
    records = np.zeros(64, [("bits", "u1"), ("amount", "i8")])
    records["bits"], records["amount"] = random.integers(0, 256, 64), (1 << 62) >> np.arange(64)
    expected = [
        (
            bits % 8 | bits % 8 + (64 - (amount | 1).bit_length()) % 16 << 3,
            -1 if 5 * amount >> 63 else 5 * amount,
        )
        for bits, amount in records.tolist()
    ]
    assert launch("packed_records", 1, 64, records)[0].tolist() == expected


def test_a_jump_out_of_two_loops(launch, random):
    text = random.integers(0, 40, 80, np.uint8)
    expected = [max(n for n in range(13) if len(set(text[item : item + n])) == n) for item in range(64)]
    assert launch("first_repeat", 1, 64, text, np.zeros(64, np.int32))[1].tolist() == expected


def test_mandelbrot(launch):
    c = np.arange(12) / 4 - 2 + 1j * np.arange(6)[:, None] / 4
    z, is_inside, counts = 0 * c, True, 0
    for _ in range(4):
        is_inside = is_inside & (z.real**2 + z.imag**2 <= 4)
        z, counts = z * z + c, counts + is_inside
    assert_array_equal(launch("mandelbrot", 1, (12, 6), np.zeros((6, 12), np.uint8))[0], counts)


def test_a_stencil_of_bfloats(launch, random):
    x = random.integers(-50, 50, 130)
    out = launch("stencil", 2, 64, x.astype(bfloat16), np.zeros(128, bfloat16))[1]
    assert_array_equal(out.astype(float), np.maximum(np.rint(x[:-2] / 2), np.diff(x)[1:]))
