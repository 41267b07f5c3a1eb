"""With two formats and a scale for each block, a product does show the order of k in each lane."""

import importlib

import ml_dtypes
import numpy as np
import pytest
from numpy.testing import assert_array_equal

from tests.machine.building import arrays_after, compile_triton
from tests.support import needs


@pytest.mark.parametrize(("gpu", "side"), [("gfx950", 32), ("gfx1250", 64)])
def test_tritons_product_of_4_and_8_bits(gpu, side, monkeypatch, request):
    if importlib.util.find_spec("triton") is None:
        needs.missing("Triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(request.config.cache.mkdir("triton")))
    kernel = importlib.import_module("tests.semantics.scaled_kernel").fours_by_eights
    rng = np.random.default_rng(0)
    a, b = rng.integers(-3, 4, (2, side, 128)).astype(np.float32)
    a_scales, b_scales = rng.integers(125, 130, (2, side, 4)).astype(np.uint8)
    fours = a.astype(ml_dtypes.float4_e2m1fn).view(np.uint8)
    eights = b.astype(ml_dtypes.float8_e5m2).view(np.uint8).T.copy()
    arguments = fours[:, ::2] | fours[:, 1::2] << 4, a_scales, eights, b_scales, np.zeros((side, side), "f4")
    path = compile_triton(kernel, gpu, arguments, {"side": side, "depth": 128})
    a, b = (
        each * 2 ** (scales.repeat(32, axis=1) - 127.0) for each, scales in ((a, a_scales), (b, b_scales))
    )
    assert_array_equal(arrays_after(path, 1, arguments)[4], a @ b.T)
