"""Real compiler output gives what NumPy does, and no finding."""

import numpy as np
import pytest
from ml_dtypes import bfloat16

from wavelens.api import run


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.fixture
def build(corpus):
    def run_build(folder, grid, *arguments):
        [path] = (corpus.root / folder).glob("*.llir")
        ran = run(path, grid, arguments)
        assert ran.findings == []
        return ran.arrays

    return run_build


@pytest.mark.parametrize(
    ("folder", "tile", "depth"),
    [
        ("triton-cache/matmul_good.gfx942", 128, 208),
        ("triton-cache/matmul_spill.gfx942", 256, 80),
        ("triton-cache/matmul_unaligned.gfx942", 128, 75),
        ("triton-run/matmul.gfx1100", 64, 208),
        ("triton-run/matmul.gfx1250", 64, 208),
        ("triton-run/matmul.gfx950", 64, 336),
        ("triton-run/matmul_pingpong.gfx942", 256, 192),
    ],
)
def test_matmul(build, random, folder, tile, depth):
    # Small whole numbers make every sum exact, whatever its order.
    rows, columns = tile, 2 * tile
    a, b = (random.integers(-3, 4, shape).astype(np.float16) for shape in ((rows, depth), (depth, columns)))
    c = np.zeros((rows, columns), np.float16)
    arrays = build(folder, (1, 2), a, b, c, rows, columns, depth, depth, columns, columns)
    np.testing.assert_array_equal(arrays[2], a.astype(np.float32) @ b.astype(np.float32))


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        ("softmax_good.gfx942", np.float32),
        ("softmax_good.gfx1100", np.float32),
        ("softmax_f64.gfx942", np.float64),
    ],
)
def test_softmax(build, random, name, dtype):
    x = random.normal(size=(3, 1008)).astype(dtype)
    arrays = build(f"triton-cache/{name}", 3, x, np.zeros_like(x), 1008, 1008)
    expected = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    np.testing.assert_allclose(arrays[1], expected, rtol=50 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("name", "block"), [("dynloop", 1024), ("dynloop_1warp", 64)])
def test_a_loop_whose_count_is_a_reduction(build, random, name, block):
    x = random.integers(-9, 9, (9, block)).astype(np.float32)
    counts = random.integers(0, 4, block).astype(np.int32)
    counts[block // 3] = 7
    arrays = build(f"triton-cache/{name}.gfx942", 2, x, counts, np.zeros(2, np.float32))
    assert arrays[2].tolist() == [x[:7].sum()] * 2


def test_pages_that_a_counter_deals_out(build, random):
    table = random.integers(0, 20, 1000).astype(np.int32)
    pages = random.integers(-9, 9, (20, 1024)).astype(np.float32)
    counter = np.array([960], np.int32)
    arrays = build("triton-cache/paged.gfx942", 2, table, pages, np.zeros((2, 1024), np.float32), counter)
    np.testing.assert_array_equal(arrays[2].sum(axis=0), pages[table[960:]].sum(axis=0))
    assert arrays[3].tolist() == [1002]


def test_scattered_atomics(build, random):
    x = random.integers(-3, 4, (512, 1024)).astype(bfloat16)
    indices = random.integers(0, 16 * 40, 512).astype(np.int64)
    arrays = build("triton-cache/scatter.gfx942", 2, x, indices, np.zeros(40, bfloat16), 16)
    np.testing.assert_array_equal(
        arrays[2].astype(float), np.bincount(indices // 16, x[:, 0].astype(float), 40)
    )


def test_column_sums(build, random):
    x = random.integers(-9, 9, (32, 64)).astype(np.float32)
    arrays = build("triton-run/colsum.gfx942", 1, x, np.zeros(64, np.float32))
    np.testing.assert_array_equal(arrays[1], x.sum(axis=0))


@pytest.mark.parametrize("gpu", ["gfx942", "gfx1100"])
def test_rocprim(corpus, random, gpu):
    def block(function, grid, *arguments):
        ran = run(corpus.root / f"rocprim/blocks.{gpu}.ll", grid, arguments, function=function)
        assert ran.findings == []
        return ran.arrays

    values = random.integers(-1000, 1000, 768).astype(np.int32)
    sums = block("reduce", 3, values, np.zeros(3, np.int32))[1]
    np.testing.assert_array_equal(sums, values.reshape(3, 256).sum(axis=1))
    np.testing.assert_array_equal(block("scan", 1, values, 3)[0], values.cumsum())
    keys = random.integers(0, 1 << 32, 512).astype(np.uint32)
    np.testing.assert_array_equal(block("radix_sort", 1, keys)[0], np.sort(keys))
    floats = random.normal(size=1024).astype(np.float32)
    np.testing.assert_array_equal(block("exchange", 1, floats, np.zeros_like(floats))[1], floats)
