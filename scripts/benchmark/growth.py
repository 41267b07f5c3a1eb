"""How cost grows with generated input."""

from collections.abc import Callable, Iterator
from pathlib import Path

from processes import WAVELENS, Cost, cost_of, median_of

HEADER = "define amdgpu_kernel void @f{}(ptr addrspace(1) %out, i32 %u) {{\n"
PROLOGUE = "  %tid = call i32 @llvm.amdgcn.workitem.id.x()\n  %split = icmp eq i32 %tid, %u\n"
# The lane read makes the rules ask for uniformity, so that the whole analysis runs.
EPILOGUE = """\
  %read = call i32 @llvm.amdgcn.readlane.i32(i32 {}, i32 0)
  store i32 %read, ptr addrspace(1) %out
  ret void
}}
"""


def function(body: str, result: str = "%tid", number: int = 0) -> str:
    return HEADER.format(number) + PROLOGUE + body + EPILOGUE.format(result)


def functions(count: int) -> str:
    return "".join(function(f"  %x = add i32 %tid, {n}\n", "%x", n) for n in range(count))


def blocks(count: int) -> str:
    diamonds = (
        f"  br i1 %split, label %a{n}, label %b{n}\na{n}:\n  br label %j{n}\nb{n}:\n  br label %j{n}\n"
        f"j{n}:\n  %x{n} = phi i32 [ 0, %a{n} ], [ 1, %b{n} ]\n"
        for n in range(count // 3)
    )
    return function("".join(diamonds), "%x0")


def loops(depth: int) -> str:
    entering = (f"  br label %head{n}\nhead{n}:\n  %x{n} = add i32 %u, {n}\n" for n in range(depth))
    leaving = (
        f"  br i1 %split, label %head{n}, label %after{n}\nafter{n}:\n" for n in reversed(range(depth))
    )
    return function("".join((*entering, *leaving)), f"%x{depth - 1}")


def fixes(count: int) -> str:
    reads = (
        f"  %x{n} = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)\n"
        f"  store i32 %x{n}, ptr addrspace(1) %out\n"
        for n in range(count)
    )
    return function("".join(reads))


def tenfold_ratios(folder: Path, runs: int) -> Iterator[tuple[str, int, float, float]]:
    """Start-up is taken off both sides.

    Its time is that of the smallest input. Its memory is where the line through the sizes N and 2N meets
    zero: the smallest input's peak includes some MiB that loading frees again, and that N then reuses.
    """

    def cost(generate: Callable[[int], str], size: int) -> Cost:
        path = folder / "input.ll"
        path.write_text(generate(size))
        return cost_of([WAVELENS, "check", "--fix", path])

    for name, generate, size in (
        ("functions", functions, 3000),
        ("blocks in a function", blocks, 5000),
        ("nested loops", loops, 2500),
        ("fixes in a fix-all", fixes, 2000),
    ):
        # The sizes take turns, so that a slow spell of the machine hits them all alike.
        rounds = [[cost(generate, each) for each in (3, size, 2 * size, 10 * size)] for _ in range(runs)]
        least, small, double, large = map(median_of, zip(*rounds, strict=True))
        base = Cost(least.seconds, 2 * small.mebibytes - double.mebibytes)
        time_ratio, memory_ratio = ((large[i] - base[i]) / (small[i] - base[i]) for i in range(2))
        yield name, size, time_ratio, memory_ratio
