"""Triton kernels that between them use most of the language."""

import triton
import triton.language as tl
from triton.language.extra import libdevice


@triton.jit
def layer_norm(X, W, Y, n, eps, B: tl.constexpr):
    row, c = tl.program_id(0), tl.arange(0, B)
    x = tl.load(X + row * n + c, mask=c < n, other=0).to(tl.float32)
    centred = tl.where(c < n, x - tl.sum(x) / n, 0)
    y = centred * tl.rsqrt(tl.sum(centred * centred) / n + eps) * tl.load(W + c, mask=c < n)
    tl.store(Y + row * n + c, y, mask=c < n)


@triton.jit
def causal_attention(Q, K, V, Out, scale, BM: tl.constexpr, BN: tl.constexpr, D: tl.constexpr):
    rows, keys, d = tl.program_id(0) * BM + tl.arange(0, BM), tl.arange(0, BN), tl.arange(0, D)
    q = tl.load(Q + rows[:, None] * D + d[None, :])
    most, total = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    out = tl.zeros((BM, D), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BM, BN):
        tile = (start + keys)[:, None] * D + d[None, :]
        scores = tl.dot(q, tl.trans(tl.load(K + tile))) * scale
        scores = tl.where(rows[:, None] >= (start + keys)[None, :], scores, -float("inf"))
        new_most = tl.maximum(most, tl.max(scores, 1))
        weights, decay = tl.exp(scores - new_most[:, None]), tl.exp(most - new_most)
        total = total * decay + tl.sum(weights, 1)
        out = tl.dot(weights.to(q.dtype), tl.load(V + tile), out * decay[:, None])
        most = new_most
    tl.store(Out + rows[:, None] * D + d[None, :], out / total[:, None])


@triton.jit
def matmul(A, B, C, depth, T: tl.constexpr, BK: tl.constexpr):
    t, k = tl.arange(0, T), tl.arange(0, BK)
    total = tl.zeros((T, T), C.dtype.element_ty)
    for start in range(0, depth, BK):
        a = tl.load(A + t[:, None] * depth + (start + k)[None, :])
        b = tl.load(B + (start + k)[:, None] * T + t[None, :])
        total = tl.dot(a, b, total, out_dtype=total.dtype)
    tl.store(C + t[:, None] * T + t[None, :], total)


@triton.jit
def scaled_matmul(A, AS, B, BS, C, T: tl.constexpr, K: tl.constexpr):
    t, packed, blocks = tl.arange(0, T), tl.arange(0, K // 2), tl.arange(0, K // 32)
    a = tl.load(A + t[:, None] * (K // 2) + packed[None, :])
    b = tl.load(B + packed[:, None] * T + t[None, :])
    scales = t[:, None] * (K // 32) + blocks[None, :]
    c = tl.dot_scaled(a, tl.load(AS + scales), "e2m1", b, tl.load(BS + scales), "e2m1")
    tl.store(C + t[:, None] * T + t[None, :], c)


@triton.jit
def described_matmul(A, B, C, m, n, depth, T: tl.constexpr):
    a = tl.make_tensor_descriptor(A, [m, depth], [depth, 1], [T, T])
    b = tl.make_tensor_descriptor(B, [depth, n], [n, 1], [T, T])
    c = tl.make_tensor_descriptor(C, [m, n], [n, 1], [T, T])
    row, column, total = tl.program_id(0) * T, tl.program_id(1) * T, tl.zeros((T, T), tl.float32)
    for start in range(0, depth, T):
        total = tl.dot(a.load([row, start]), b.load([start, column]), total)
    c.store([row, column], total)


@triton.jit
def _compose(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def recurrence(A, B, Y, Sums, N: tl.constexpr):
    i = tl.arange(0, N)
    _, y = tl.associative_scan((tl.load(A + i), tl.load(B + i)), 0, _compose)
    tl.store(Y + i, y)
    tl.store(Sums + i, tl.cumsum(tl.load(B + i), 0, reverse=True))


@triton.jit
def sort_rows(X, Y, Places, R: tl.constexpr, N: tl.constexpr):
    tile = tl.arange(0, R)[:, None] * N + tl.arange(0, N)[None, :]
    x = tl.load(X + tile)
    tl.store(Y + tile, tl.sort(x, descending=True))
    tl.store(Places + tl.arange(0, R), tl.argmin(x, 1))


@triton.jit
def histogram(X, Counts, Most, N: tl.constexpr, BINS: tl.constexpr):
    x = tl.load(X + tl.program_id(0) * N + tl.arange(0, N))
    tl.atomic_add(Counts + tl.arange(0, BINS), tl.histogram(x, BINS))
    tl.atomic_max(Most + x % 4, x.to(tl.float32) - 20)


@triton.jit
def locked_sum(X, Total, Lock, N: tl.constexpr):
    i = tl.arange(0, N)
    x = tl.load(X + tl.program_id(0) * N + i)
    while tl.atomic_cas(Lock, 0, 1) == 1:
        pass
    tl.store(Total + i, tl.load(Total + i) + x)
    tl.debug_barrier()
    tl.atomic_xchg(Lock, 0)


@triton.jit
def special_functions(X, Y, N: tl.constexpr):
    i = tl.arange(0, N)
    x = tl.load(X + i)
    tl.store(Y + i, libdevice.tanh(x) + tl.sin(x) * tl.cos(3 * x))
    tl.store(Y + N + i, libdevice.pow(x, x) + tl.log(x) + libdevice.log1p(x))
    tl.store(Y + 2 * N + i, tl.sqrt(x) + tl.sigmoid(x) + tl.floor(7 * x) + libdevice.atan2(x, 1 - x))
    tl.store(Y + 3 * N + i, tl.erf(x) + x % 0.25)


@triton.jit
def quantise(X, Q, Back, N: tl.constexpr):
    i = tl.arange(0, N)
    q = tl.load(X + i).to(Q.dtype.element_ty)
    tl.store(Q + i, q)
    tl.store(Back + i, q.to(Back.dtype.element_ty))


@triton.jit
def philox(Y, seed, N: tl.constexpr):
    i = tl.arange(0, N)
    tl.store(Y + i, tl.randint(seed, i))


@triton.jit
def shuffle_about(X, Index, Y, Z, R: tl.constexpr, N: tl.constexpr):
    r, n = tl.arange(0, R), tl.arange(0, N)
    x = tl.load(X + r[:, None] * N + n[None, :])
    picked = tl.gather(x, tl.load(Index + r[:, None] * N + n[None, :]), 1)
    tl.store(Y + n[:, None] * R + r[None, :], tl.trans(picked))
    even, odd = tl.split(tl.reshape(x, (R, N // 2, 2)))
    tl.store(Z + r[:, None] * N + n[None, :], tl.flip(tl.interleave(odd, even), 1))


@triton.jit(noinline=True)
def _collatz_steps(n):
    steps = 0
    while n != 1:
        n = n // 2 if n % 2 == 0 else 3 * n + 1
        steps += 1
    return steps


@triton.jit
def collatz(X, Y):
    place = tl.program_id(0) + tl.num_programs(0) * (tl.program_id(1) + tl.num_programs(1) * tl.program_id(2))
    tl.store(Y + place, _collatz_steps(tl.load(X + place)))


@triton.jit
def cross_entropy(Logits, Labels, Loss, n, B: tl.constexpr):
    row, most, total = tl.program_id(0), -float("inf"), 0.0
    for start in range(0, n, B):
        c = start + tl.arange(0, B)
        x = tl.load(Logits + row * n + c, mask=c < n, other=-float("inf")).to(tl.float32)
        new_most = tl.maximum(most, tl.max(x))
        total, most = total * tl.exp(most - new_most) + tl.sum(tl.exp(x - new_most)), new_most
    label = tl.load(Labels + row)
    if label >= 0:
        tl.store(Loss + row, most + tl.log(total) - tl.load(Logits + row * n + label))


@triton.jit
def four_bit_weights(Packed, X, Y, N: tl.constexpr, K: tl.constexpr):
    n, k = tl.arange(0, N), tl.arange(0, K)
    words = tl.load(Packed + (k // 8)[:, None] * N + n[None, :])
    weights = ((words >> (k % 8 * 4)[:, None]) & 15) - 8
    x = tl.load(X + tl.arange(0, 16)[:, None] * K + k[None, :])
    tl.store(Y + tl.arange(0, 16)[:, None] * N + n[None, :], tl.dot(x, weights.to(tl.float16)))


@triton.jit
def best_four(X, Best, Parity, N: tl.constexpr):
    x = tl.load(X + tl.arange(0, N))
    tl.store(Best + tl.arange(0, 4), tl.topk(x, 4))
    tl.atomic_xor(Parity, tl.xor_sum(x))


@triton.jit
def pool(X, Y, Products, H: tl.constexpr):
    r = tl.arange(0, H)
    x = tl.clamp(tl.load(X + r[:, None] * H + r[None, :]), -1.0, 2.0)
    pooled = tl.max(tl.max(tl.reshape(x, (H // 2, 2, H // 2, 2)), 3), 1)
    half = tl.arange(0, H // 2)
    tl.store(Y + half[:, None] * (H // 2) + half[None, :], pooled)
    tl.store(Products + r[:, None] * H + r[None, :], tl.cumprod(x, 0))
