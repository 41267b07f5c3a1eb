"""Kernels that Triton compiles here and now give what NumPy does.

Each runs for one GPU. With WAVELENS_TEST_GPUS=gfx90a,gfx942,..., each runs for all of those.
"""

import importlib
import math
import os

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from tests.machine.building import arrays_after, compile_triton
from tests.support import needs


def on(gpu):
    return pytest.mark.parametrize("gpu", os.environ.get("WAVELENS_TEST_GPUS", gpu).split(","))


@pytest.fixture
def random():
    return np.random.default_rng(2)


@pytest.fixture
def launch(gpu, monkeypatch, request):
    if importlib.util.find_spec("triton") is None:
        needs.missing("Triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(request.config.cache.mkdir("triton")))
    monkeypatch.setenv("TRITON_DEFAULT_FP_FUSION", "1")

    def compile_and_run(name, grid, *arguments, module="triton_kernels", **constants):
        kernels = importlib.import_module(f"tests.machine.kernels.{module}")
        path = compile_triton(getattr(kernels, name), gpu, arguments, constants)
        return arrays_after(path, grid, arguments)

    return compile_and_run


@on("gfx1100")
def test_layer_norm(launch, random):
    x, w = (random.normal(size=shape).astype(ml_dtypes.bfloat16) for shape in ((3, 777), 777))
    y = launch("layer_norm", 3, x, w, np.zeros((3, 777), np.float32), 777, 1e-5, B=1024)[2]
    x = x.astype(float)
    expected = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-5) * w.astype(float)
    assert_allclose(y, expected, atol=1e-5)


@on("gfx950")
def test_causal_attention(launch, random):
    q, k, v = random.normal(size=(3, 128, 32)).astype(np.float16)
    out = launch("causal_attention", 2, q, k, v, np.zeros((128, 32), np.float32), 0.25, BM=64, BN=32, D=32)[3]
    weights = np.tril(np.exp(q.astype(float) @ k.astype(float).T * 0.25))
    assert_allclose(out, weights / weights.sum(1, keepdims=True) @ v.astype(float), atol=2e-3)


@on("gfx1201")
@pytest.mark.parametrize(
    ("dtype", "result"),
    [
        (np.int8, np.int32),
        (ml_dtypes.bfloat16, np.float32),
        (ml_dtypes.float8_e4m3fn, np.float32),
        (np.float32, np.float32),
        (np.float64, np.float64),
    ],
)
def test_matmul(launch, random, dtype, result):
    a, b = random.integers(-7, 8, (32, 192)), random.integers(-7, 8, (192, 32))
    c = launch("matmul", 1, a.astype(dtype), b.astype(dtype), np.zeros((32, 32), result), 192, T=32, BK=64)[2]
    assert_array_equal(c, a @ b)


@on("gfx950")
def test_matmul_of_scaled_four_bit_floats(launch, random):
    a, b = random.integers(0, 16, (2, 32, 128)).astype(np.uint8)
    a_scales, b_scales = random.integers(126, 130, (2, 32, 4)).astype(np.uint8)

    def packed(codes):
        return codes[:, ::2] | codes[:, 1::2] << 4

    def numbers(codes, scales):
        return codes.view(ml_dtypes.float4_e2m1fn).astype(float) * 2 ** (scales.repeat(32, axis=1) - 127.0)

    arguments = packed(a), a_scales, packed(b).T.copy(), b_scales, np.zeros((32, 32), np.float32)
    c = launch("scaled_matmul", 1, *arguments, T=32, K=128)[4]
    assert_array_equal(c, numbers(a, a_scales) @ numbers(b, b_scales).T)


@on("gfx1250")
def test_tensor_descriptors_with_ragged_edges(launch, random):
    a, b = (random.integers(-5, 6, shape).astype(np.float16) for shape in ((45, 112), (112, 48)))
    c = launch("described_matmul", (2, 2), a, b, np.zeros((45, 48), np.float32), 45, 48, 112, T=32)[2]
    assert_array_equal(c, a.astype(float) @ b.astype(float))


@on("gfx942")
def test_scans(launch, random):
    a, b = random.integers(-1, 2, 512), random.integers(-(1 << 40), 1 << 40, 512)
    arrays = launch("recurrence", 1, a, b, np.zeros_like(a), np.zeros_like(a), N=512)
    state = 0
    assert_array_equal(arrays[2], [state := state * x + y for x, y in zip(a, b, strict=True)])
    assert_array_equal(arrays[3], b[::-1].cumsum()[::-1])


@on("gfx950")
def test_sort_and_argmin(launch, random):
    x = random.normal(size=(4, 128)).astype(np.float16)
    arrays = launch("sort_rows", 1, x, np.zeros_like(x), np.zeros(4, np.int32), R=4, N=128)
    assert_array_equal(arrays[1], np.sort(x)[:, ::-1])
    assert_array_equal(arrays[2], x.argmin(1))


@on("gfx90a")
def test_histogram(launch, random):
    x = random.integers(0, 22, 1024).astype(np.int32)
    arrays = launch("histogram", 2, x, np.zeros(32, np.int32), np.full(4, -99, np.float32), N=512, BINS=32)
    assert_array_equal(arrays[1], np.bincount(x, minlength=32))
    assert_array_equal(arrays[2], [x[x % 4 == rest].max() - 20 for rest in range(4)])


@on("gfx1201")
def test_a_lock(launch, random):
    x = random.integers(0, 99, (5, 256)).astype(np.int32)
    arrays = launch("locked_sum", 5, x, np.zeros(256, np.int32), np.zeros(1, np.int32), N=256)
    assert_array_equal(arrays[1], x.sum(0))


@on("gfx942")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_special_functions(launch, random, dtype):
    x = random.uniform(0.01, 3, 256).astype(dtype)
    y = launch("special_functions", 1, x, np.zeros((4, 256), dtype), N=256)[1]
    expected = [
        np.tanh(x) + np.sin(x) * np.cos(3 * x),
        x**x + np.log(x) + np.log1p(x),
        np.sqrt(x) + 1 / (1 + np.exp(-x)) + np.floor(7 * x) + np.arctan2(x, 1 - x),
        np.vectorize(math.erf)(x) + x % 0.25,
    ]
    assert_allclose(y, expected, rtol=20 * np.finfo(dtype).eps, atol=20 * np.finfo(dtype).eps)


@on("gfx950")
@pytest.mark.parametrize("dtype", [ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2, ml_dtypes.bfloat16])
def test_rounding_to_small_floats(launch, random, dtype):
    x = (random.normal(size=1024) * 2.0 ** random.integers(-12, 6, 1024)).astype(np.float32)
    arrays = launch("quantise", 1, x, np.zeros(1024, dtype), np.zeros_like(x), N=1024)
    assert arrays[1].tobytes() == x.astype(dtype).tobytes()
    assert_array_equal(arrays[2], x.astype(dtype).astype(np.float32))


@on("gfx950")
def test_fp8_saturates_under_the_mode_that_triton_sets(launch):
    x = np.resize(np.array([1e9, -500, 3], np.float32), 1024)
    arrays = launch("quantise", 1, x, np.zeros(1024, ml_dtypes.float8_e4m3fn), np.zeros_like(x), N=1024)
    assert arrays[2][:3].tolist() == [448, -448, 3]


@on("gfx1100")
def test_random_numbers(launch):
    word = (1 << 32) - 1
    counter, key = [np.arange(256, dtype=np.uint64), *np.zeros((3, 256), np.uint64)], [1234, 0]
    for _ in range(10):
        first, second = counter[0] * 0xD2511F53, counter[2] * 0xCD9E8D57
        counter = (
            second >> 32 ^ counter[1] ^ key[0],
            second & word,
            first >> 32 ^ counter[3] ^ key[1],
            first & word,
        )
        key = key[0] + 0x9E3779B9 & word, key[1] + 0xBB67AE85 & word
    assert_array_equal(launch("philox", 1, np.zeros(256, np.uint32), 1234, N=256)[0], counter[0])


@on("gfx1250")
def test_gathers_and_changes_of_layout(launch, random):
    x, index = random.integers(-99, 99, (16, 64)).astype(np.int16), random.integers(0, 64, (16, 64), np.int32)
    arrays = launch("shuffle_about", 1, x, index, np.zeros((64, 16), np.int16), np.zeros_like(x), R=16, N=64)
    assert_array_equal(arrays[2], np.take_along_axis(x, index, 1).T)
    assert_array_equal(arrays[3], x.reshape(16, 32, 2)[:, ::-1].reshape(16, 64))


@on("gfx942")
def test_a_call_in_a_grid_of_three_dimensions(launch):
    x = np.arange(1, 13, dtype=np.int32)
    steps = launch("collatz", (2, 3, 2), x, np.zeros_like(x))[1]
    assert steps.tolist() == [0, 1, 7, 2, 5, 8, 16, 3, 19, 6, 14, 9]


@on("gfx1201")
def test_cross_entropy(launch, random):
    logits, labels = random.normal(size=(3, 700)).astype(np.float16), np.array([5, -1, 699])
    loss = launch("cross_entropy", 3, logits, labels, np.zeros(3, np.float32), 700, B=256)[2]
    expected = np.log(np.exp(logits.astype(float)).sum(1)) - logits[range(3), labels]
    assert_allclose(loss, expected * (labels >= 0), rtol=1e-5)


@on("gfx1100")
def test_four_bit_weights(launch, random):
    codes, x = random.integers(0, 16, (32, 32)), random.integers(-5, 6, (16, 32))
    packed = (codes.reshape(4, 8, 32) << 4 * np.arange(8)[:, None]).sum(1).astype(np.int32)
    y = launch(
        "four_bit_weights", 1, packed, x.astype(np.float16), np.zeros((16, 32), np.float32), N=32, K=32
    )[2]
    assert_array_equal(y, x @ (codes - 8))


@on("gfx1250")
def test_top_four(launch, random):
    x = random.integers(-9999, 9999, 128, np.int32)
    arrays = launch("best_four", 1, x, np.zeros(4, np.int32), np.zeros(1, np.int32), N=128)
    assert [*arrays[1], *arrays[2]] == [*np.sort(x)[:-5:-1], np.bitwise_xor.reduce(x)]


@on("gfx90a")
def test_pooling(launch, random):
    x = random.choice([-3, -0.5, 1, 7], (32, 32)).astype(np.float32)
    arrays = launch("pool", 1, x, np.zeros((16, 16), np.float32), np.zeros_like(x), H=32)
    assert_array_equal(arrays[1], x.clip(-1, 2).reshape(16, 2, 16, 2).max((1, 3)))
    assert_array_equal(arrays[2], x.clip(-1, 2).cumprod(0))


@pytest.mark.parametrize("gpu", ["gfx1250"])
@pytest.mark.parametrize("index", [np.int16, np.int32])
def test_a_tensor_gather_takes_its_rows_and_zeros_for_those_outside(launch, random, index):
    source, rows = random.normal(size=(50, 32)).astype(np.float32), random.permutation(60)[:16].astype(index)
    out = launch(
        "gather_rows",
        1,
        source,
        rows,
        np.ones((16, 32), np.float32),
        50,
        module="gluon_kernels",
        ROWS=16,
        WIDTH=32,
    )[2]
    assert rows.max() >= 50
    assert_array_equal(out, np.vstack([source, np.zeros((10, 32), np.float32)])[rows])
