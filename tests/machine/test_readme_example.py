"""A Triton author's test, as the README shows it."""

import numpy as np

from tests.support import needs
from wavelens.api import run

triton = needs.package("triton")
tl = triton.language


@triton.jit
def double(X, n):
    i = tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(X + i, 2 * tl.load(X + i, mask=i < n), mask=i < n)


def test_double(monkeypatch, tmp_path):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    source = triton.compiler.ASTSource(double, {"X": "*fp32", "n": "i32"})
    built = triton.compile(source, triton.backends.compiler.GPUTarget("hip", "gfx950", 64))
    x = np.arange(1000, dtype=np.float32)
    ran = run(built.metadata_group["double.llir"], 4, [x, 1000])
    assert not ran.findings
    assert (ran.arrays[0] == 2 * x).all()
