"""Generated inputs on which following the lanes' values could take more than linear time."""

import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from processes import WAVELENS, Cost, cost_of, median_of

_CASES = Path(__file__).parents[2] / "tests" / "cases" / "slow"

HEADER = """\
target triple = "amdgcn-amd-amdhsa"
; wavelens: mcpu=gfx942
@lds = internal addrspace(3) global [16384 x i32] poison, align 16
"""
KERNEL = """\
define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %u, ptr addrspace(8) %r) {
entry:
  %tid = call i32 @llvm.amdgcn.workitem.id.x()
"""
BARRIER = """\
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
"""
# An address, a scalar operand and a barrier's condition, so that every kind of question is asked of %x.
USES = f"""\
  %slot = getelementptr i32, ptr addrspace(3) @lds, i32 %x
  %held = load i32, ptr addrspace(3) %slot
  %at = getelementptr i32, ptr addrspace(1) %out, i32 %x
  store i32 %held, ptr addrspace(1) %at
  %read = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %r, i32 0, i32 %x, i32 0)
  store float %read, ptr addrspace(1) %out
  %few = icmp ult i32 %x, 7
  br i1 %few, label %wait, label %done
wait:
{BARRIER}  br label %done
done:
  ret void
}}
"""


def barrier_after_loops(count: int) -> str:
    """Lanes leave each loop together in any short run. Only the last loop has a barrier."""
    loops = "".join(
        f"  br label %head{n}\nhead{n}:\n  %i{n} = phi i32 [ %tid, %before{n} ], [ %next{n}, %head{n} ]\n"
        + (BARRIER if n == count else "")
        + f"  %next{n} = add i32 %i{n}, 1\n  %high{n} = lshr i32 %next{n}, {0 if n == count else 20}\n"
        f"  %more{n} = icmp ule i32 %high{n}, %u\n  br i1 %more{n}, label %head{n}, label %before{n + 1}\n"
        f"before{n + 1}:\n"
        for n in range(count + 1)
    )
    return f"{HEADER}{KERNEL}  br label %before0\nbefore0:\n{loops}  ret void\n}}\n"


def helper_called_often(calls: int) -> str:
    """As without optimisation. The helper, a hash, grows with the number of calls."""
    rounds = "".join(
        f"  %a{n} = load i32, ptr addrspace(5) %h\n  %b{n} = lshr i32 %a{n}, 7\n"
        f"  %c{n} = xor i32 %a{n}, %b{n}\n  store i32 %c{n}, ptr addrspace(5) %h\n"
        f"  %d{n} = load i32, ptr addrspace(5) %h\n  %e{n} = mul i32 %d{n}, -1640531527\n"
        f"  store i32 %e{n}, ptr addrspace(5) %h\n"
        for n in range(calls)
    )
    helper = (
        "define i32 @mix(i32 %x) noinline optnone {\n  %h = alloca i32, addrspace(5)\n"
        f"  store i32 %x, ptr addrspace(5) %h\n{rounds}"
        "  %last = load i32, ptr addrspace(5) %h\n  ret i32 %last\n}\n"
    )
    stores = "".join(
        f"  %key{n} = add i32 %tid, {n}\n  %hash{n} = call i32 @mix(i32 %key{n})\n"
        f"  %low{n} = and i32 %hash{n}, 1023\n"
        f"  %at{n} = getelementptr float, ptr addrspace(1) %out, i32 %low{n}\n"
        f"  store float 1.0, ptr addrspace(1) %at{n}\n"
        for n in range(calls)
    )
    return f"{HEADER}{KERNEL}{stores}  ret void\n}}\n{helper}"


def many_helpers(count: int) -> str:
    parameters = "ptr addrspace(1) %out, ptr addrspace(8) %r"
    helpers = "".join(
        f"define internal void @f{n}(i32 %x, {parameters}) convergent {{\n{USES}" for n in range(count)
    )
    calls = "".join(
        f"  %v{n + 1} = add i32 %v{n}, 1\n  call void @f{n}(i32 %v{n + 1}, {parameters})\n"
        for n in range(count)
    )
    return f"{HEADER}{helpers}{KERNEL}  %v0 = add i32 %tid, 0\n{calls}  ret void\n}}\n"


def rotating_phis(count: int) -> str:
    """Each pass hands the id on to the next phi, so it takes `count` passes to come round."""
    phis = "".join(
        f"  %v{n} = phi i32 [ {'0' if n else '%tid'}, %entry ], [ %v{(n + 1) % count}, %head ]\n"
        for n in range(count)
    )
    return (
        f"{HEADER}{KERNEL}  br label %head\nhead:\n  %pass = phi i32 [ 0, %entry ], [ %next, %head ]\n{phis}"
        "  %next = add i32 %pass, 1\n  %more = icmp ult i32 %next, %u\n"
        f"  br i1 %more, label %head, label %after\nafter:\n  %x = add i32 %v1, 0\n{USES}"
    )


SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "loops before a barrier": (barrier_after_loops, 80),
    "calls of a helper with as many steps": (helper_called_often, 100),
    "helpers of one kernel": (many_helpers, 300),
    "phis in a ring": (rotating_phis, 70),
}


def rows(options: Namespace) -> Iterator[tuple[str, str, str, bool]]:
    """Whole processes. The inputs take turns, so that a slow spell of the machine hits them alike."""
    with tempfile.TemporaryDirectory() as folder:
        for name, (generate, size) in SHAPES.items():
            paths = [Path(folder, f"{each}.ll") for each in (size, 10 * size)]
            for path in paths:
                path.write_text(generate(int(path.stem)))
            small, large = _costs([[path] for path in paths], options.runs)
            time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
            figure = f"{time:.1f} × the time, {memory:.1f} × the memory"
            yield f"{size:,} to {10 * size:,} {name}", figure, "≤ 12 ×", max(time, memory) <= 12
    cases = sorted(_CASES.glob("*.ll"))
    inputs = [["--mcpu", options.mcpu, options.kernel], *(["--mcpu", "gfx942", each] for each in cases)]
    kernel, *costs = _costs(inputs, options.runs)
    for case, cost in zip(cases, costs, strict=True):
        ratio = cost.seconds / kernel.seconds
        figure = f"{cost.seconds * 1000:,.0f} ms, {ratio:.2g} × the kernel ({kernel.seconds * 1000:,.0f} ms)"
        yield f"Cold `check`, `slow/{case.name}`", figure, "≤ 3 ×", ratio <= 3


def _costs(inputs: Sequence[Sequence[str | Path]], runs: int) -> list[Cost]:
    rounds = [[cost_of([WAVELENS, "check", "--no-cache", *each]) for each in inputs] for _ in range(runs)]
    return [median_of(costs) for costs in zip(*rounds, strict=True)]
