"""Compiles Triton and HIP kernels for a GPU that is not here, and runs them on the machine."""

import subprocess
from pathlib import Path

import numpy as np

from tests.support import needs
from wavelens.api import run

KERNELS = Path(__file__).with_name("kernels")
_TRITON_TYPES = {
    **{f"float{bits}": f"fp{bits}" for bits in (16, 32, 64)},
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
    "bfloat16": "bf16",
    "float8_e4m3fn": "fp8e4nv",
    "float8_e5m2": "fp8e5",
}
_ALIGNED = ["tt.divisibility", 16]


def compile_triton(kernel, gpu, arguments, constants, **options):
    """As Triton's JIT would for these arguments. Gives the path of the `.llir` in its cache."""
    import triton
    from triton.backends.compiler import GPUTarget
    from triton.experimental.gluon._runtime import GluonASTSource

    signature, promises = {}, {}
    for place, (name, value) in enumerate(zip(kernel.arg_names, arguments, strict=False)):
        if isinstance(value, np.ndarray):
            signature[name] = f"*{_TRITON_TYPES[value.dtype.name]}"
            # On some GPUs, leave out the promise that lets it use buffer instructions.
            promises[place,] = [_ALIGNED] if gpu == "gfx90a" else [_ALIGNED, ["tt.pointer_range", 32]]
        else:
            signature[name] = "fp32" if isinstance(value, float) else "i32"
            promises[place,] = [_ALIGNED] if isinstance(value, int) and value % 16 == 0 else []
    signature |= dict.fromkeys(constants, "constexpr")
    source = (GluonASTSource if kernel.is_gluon() else triton.compiler.ASTSource)(
        kernel, signature, constants, promises
    )
    target = GPUTarget("hip", gpu, 64 if gpu.startswith("gfx9") else 32)
    return triton.compile(source, target, options).metadata_group[f"{kernel.__name__}.llir"]


def compile_hip(name, gpu, level, folder):
    path = folder / f"{name}.{gpu}{level}.ll"
    flags = [
        "-xhip",
        "--offload-device-only",
        f"--offload-arch={gpu}",
        "-nogpulib",
        "-nogpuinc",
        "-std=c++20",
    ]
    subprocess.run(
        [needs.program("clang-22"), *flags, level, "-S", "-emit-llvm", KERNELS / f"{name}.hip", "-o", path],
        check=True,
    )
    return path


def arrays_after(path, grid, arguments, **options):
    """Of a kernel that is correct, and so must get no finding and store nothing undefined."""
    ran = run(path, grid, arguments, **options)
    assert ran.findings == []
    assert "ndefined" not in ran.summary
    assert "Guessed" not in ran.summary
    return ran.arrays
