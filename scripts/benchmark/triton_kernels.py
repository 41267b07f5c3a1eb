"""The kernels that `running.py` times, with their launches."""

import numpy as np
import triton
import triton.language as tl

DEPTH = KEYS = 1024


@triton.jit
def matmul(A, B, C, depth, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    rows, columns, k = tl.arange(0, BM), tl.arange(0, BN), tl.arange(0, BK)
    a, b = A + rows[:, None] * depth + k[None, :], B + k[:, None] * BN + columns[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, depth, BK):
        x = tl.load(a, mask=k[None, :] < depth - start, other=0.0)
        y = tl.load(b, mask=k[:, None] < depth - start, other=0.0)
        total = tl.dot(x, y, total)
        a += BK
        b += BK * BN
    tl.store(C + rows[:, None] * BN + columns[None, :], total.to(tl.float16))


@triton.jit
def attention(Q, K, V, Out, keys, scale, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    rows, n, d = tl.arange(0, BM), tl.arange(0, BN), tl.arange(0, D)
    q = tl.load(Q + rows[:, None] * D + d[None, :])
    most, total = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    out = tl.zeros((BM, D), tl.float32)
    for start in range(0, keys, BN):
        scores = tl.dot(q, tl.load(K + (start + n)[None, :] * D + d[:, None])) * scale
        new_most = tl.maximum(most, tl.max(scores, 1))
        weights, decay = tl.exp2(scores - new_most[:, None]), tl.exp2(most - new_most)
        total = total * decay + tl.sum(weights, 1)
        values = tl.load(V + (start + n)[:, None] * D + d[None, :])
        out = tl.dot(weights.to(tl.float16), values, out * decay[:, None])
        most = new_most
    tl.store(Out + rows[:, None] * D + d[None, :], (out / total[:, None]).to(tl.float16))


def launches():
    """For each name: the kernel, its arguments, its constants, and the position of its result."""
    random = np.random.default_rng(0)

    def halves(*shape):
        return random.normal(size=shape).astype(np.float16)

    return {
        "matmul": (
            matmul,
            [halves(128, DEPTH), halves(DEPTH, 128), halves(128, 128), DEPTH],
            {"BM": 128, "BN": 128, "BK": 32},
            2,
        ),
        "attention": (
            attention,
            [halves(128, 64), halves(KEYS, 64), halves(KEYS, 64), halves(128, 64), KEYS, 0.18],
            {"BM": 128, "BN": 64, "D": 64},
            3,
        ),
    }
