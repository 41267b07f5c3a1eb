"""Times one work-group on the machine, with every checker on, and under Triton's own interpreter.

Both figures are CPU time in a process that has run the kernel before. Triton chooses between compiling and
interpreting when it is imported, so each side has a process of its own: `python running.py SIDE FOLDER`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

GPU = "gfx942"
_GRID = 4
_SIDES = ("machine", "interpreter")


def times(runs: int = 25) -> Iterator[tuple[str, float, float]]:
    """For each kernel: its name, the machine's seconds, and the interpreter's. The two sides take turns.

    Each is measured alone, and as one of a grid, whose work-groups share the cost of preparing the code.
    """
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sides = [stack.enter_context(_start(side, folder)) for side in _SIDES]
        for name, groups in product(("matmul", "attention"), (1, _GRID)):
            seconds = [[_seconds(side, name, groups) / groups for side in sides] for _ in range(1 + runs)]
            results = (np.load(Path(folder, f"{name}.{side}.npy")) for side in _SIDES)
            np.testing.assert_allclose(*results, rtol=1e-2, atol=1e-2)
            ours, theirs = map(statistics.median, zip(*seconds[1:], strict=True))
            yield name if groups == 1 else f"{name} in a grid of {groups}", ours, theirs


def _start(side: str, folder: str) -> "subprocess.Popen[str]":
    environment = {"TRITON_INTERPRET": str(int(side == "interpreter")), "TRITON_CACHE_DIR": folder}
    environment |= {"OPENBLAS_NUM_THREADS": "1", "TRITON_DEFAULT_FP_FUSION": "1"}
    command = [sys.executable, __file__, side, folder]
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )


def _seconds(side: "subprocess.Popen[str]", name: str, groups: int) -> float:
    assert side.stdin
    assert side.stdout
    print(name, groups, file=side.stdin, flush=True)
    return float(side.stdout.readline())


class _Tensor:
    """As much of a torch tensor, and of its storage, as the interpreter asks for."""

    dtype = "torch.float16"

    def __init__(self, array: Any) -> None:
        self.array = array

    def data_ptr(self) -> int:
        return int(self.array.ctypes.data)

    def _itself(self, *_: object, **__: object) -> "_Tensor":
        return self

    untyped_storage = cpu = new_empty = set_ = copy_ = storage_offset = size = stride = _itself


def _interpreted(
    kernel: Any, arguments: list[Any], constants: dict[str, int], result: int
) -> Callable[[int], Any]:
    def launch(groups: int) -> Any:
        kernel[groups,](
            *(_Tensor(each) if isinstance(each, np.ndarray) else each for each in arguments), **constants
        )
        return arguments[result]

    return launch


def _on_machine(
    kernel: Any, arguments: list[Any], constants: dict[str, int], result: int
) -> Callable[[int], Any]:
    """The IR is parsed beforehand, as the interpreter's kernel is. Preparing it to run counts."""
    from argparse import Namespace

    import triton
    from triton.backends.compiler import GPUTarget

    from wavelens.cli.options import open_one
    from wavelens.engine.execution import Costing, execute, sole_kernel
    from wavelens.engine.steps import finish
    from wavelens.machine.requests import Request

    kinds = {np.ndarray: "*fp16", int: "i32", float: "fp32"}
    types = [*(kinds[type(each)] for each in arguments), *["constexpr"] * len(constants)]
    promises = {
        "*fp16": [["tt.divisibility", 16], ["tt.pointer_range", 32]],
        "i32": [["tt.divisibility", 16]],
    }
    attributes = {(place,): promises.get(each, []) for place, each in enumerate(types)}
    source = triton.compiler.ASTSource(
        kernel, dict(zip(kernel.arg_names, types, strict=True)), constants, attributes
    )
    path = triton.compile(source, GPUTarget("hip", GPU, 64)).metadata_group[f"{kernel.__name__}.llir"]
    analyzer = open_one(path, Namespace())
    facts = sole_kernel((each for part in analyzer.document.segments for each in analyzer.facts_in(part)), "")
    given = tuple((str(place), each) for place, each in enumerate(arguments))

    def launch(groups: int) -> Any:
        request = Request(given, grid=(groups, 1, 1))
        execution = finish(execute(analyzer, facts, request, costing=Costing.FINDINGS))
        assert execution.outcome.is_finished, execution.outcome.reason
        return execution.outcome.arrays[result][0]

    return launch


def _serve(side: str, folder: str) -> None:
    """Each line of standard input has a kernel and a count of work-groups. The answer is the time."""
    from triton_kernels import launches

    prepare = _on_machine if side == "machine" else _interpreted
    prepared = {name: prepare(*details) for name, details in launches().items()}
    for name, groups in map(str.split, sys.stdin):
        start = time.process_time()
        result = prepared[name](int(groups))
        seconds = time.process_time() - start
        np.save(Path(folder, f"{name}.{side}.npy"), result)
        print(seconds, flush=True)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
