"""A Triton kernel whose blocks are too large for its registers. Run it, and then `wavelens check` it."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def matmul(a, b, c, size, block: tl.constexpr, depth: tl.constexpr):
    rows = tl.program_id(0) * block + tl.arange(0, block)[:, None]
    columns = tl.program_id(1) * block + tl.arange(0, block)[None, :]
    total = tl.zeros((block, block), tl.float32)
    for start in range(0, size, depth):
        inner = start + tl.arange(0, depth)
        left = tl.load(a + rows * size + inner[None, :])
        right = tl.load(b + inner[:, None] * size + columns)
        total = tl.dot(left, right, total)
    tl.store(c + rows * size + columns, total.to(tl.float16))


# A launch would compile it in the same way. This needs no GPU.
types = {"a": "*fp16", "b": "*fp16", "c": "*fp16", "size": "i32", "block": "constexpr", "depth": "constexpr"}
aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
for block in (128, 256):
    kernel = triton.compiler.ASTSource(matmul, types, {"block": block, "depth": 32}, aligned)
    triton.compile(kernel, GPUTarget("hip", "gfx942", 64), {"num_warps": 4, "waves_per_eu": 2})
