import triton
import triton.language as tl


@triton.jit
def fours_by_eights(a, a_scales, b, b_scales, c, side: tl.constexpr, depth: tl.constexpr):
    rows, blocks = tl.arange(0, side), tl.arange(0, depth // 32)
    first = tl.load(a + rows[:, None] * (depth // 2) + tl.arange(0, depth // 2)[None, :])
    second = tl.load(b + tl.arange(0, depth)[:, None] * side + rows[None, :])
    scales = rows[:, None] * (depth // 32) + blocks[None, :]
    product = tl.dot_scaled(
        first, tl.load(a_scales + scales), "e2m1", second, tl.load(b_scales + scales), "e5m2"
    )
    tl.store(c + rows[:, None] * side + rows[None, :], product)
