"""Gluon kernels for gfx1250, whose descriptors Triton itself lays out."""

from triton.experimental import gluon
from triton.experimental.gluon import language as gl
from triton.experimental.gluon.language.amd.gfx1250 import tdm


@gluon.jit
def gather_rows(Source, Rows, Out, height, ROWS: gl.constexpr, WIDTH: gl.constexpr):
    shared: gl.constexpr = gl.SwizzledSharedLayout(1, 1, 1, [1, 0])
    blocked: gl.constexpr = gl.BlockedLayout([1, 4], [4, 8], [4, 1], [1, 0])
    in_every_lane: gl.constexpr = gl.SliceLayout(0, gl.BlockedLayout([1, ROWS], [32, 1], [4, 1], [0, 1]))
    source = tdm.make_tensor_descriptor(Source, (height, WIDTH), (WIDTH, 1), (ROWS, WIDTH), shared)
    tile = gl.allocate_shared_memory(source.dtype, (ROWS, WIDTH), shared)
    tdm.async_gather(source, gl.load(Rows + gl.arange(0, ROWS, in_every_lane)), tile)
    tdm.async_wait(0)
    rows, columns = (
        gl.arange(0, ROWS, gl.SliceLayout(1, blocked)),
        gl.arange(0, WIDTH, gl.SliceLayout(0, blocked)),
    )
    gl.store(Out + rows[:, None] * WIDTH + columns[None, :], tile.load(blocked))
