"""Compares the waterfall warnings with llc's loops on random HIP kernels, as clang optimises them.

python -m tests.rules.hazard.measure_fresh SEED [KERNELS_PER_GPU]

It shares nothing with `descriptors.py`, to which the model was fitted. Give it a seed that has not been used.
"""

import subprocess
import sys
from random import Random

from tests.support.compiling import to_object, waterfall_loops
from tests.support.engine import findings
from tests.support.llvm import Llvm

GPUS = ("gfx90a", "gfx950", "gfx1030", "gfx1100", "gfx1201")
HEADER = """\
#define B(name) __builtin_amdgcn_##name
template <class T> __attribute__((device)) T least(T a, T b) { return a < b ? a : b; }
struct Shape { int rows, stride; float scale; short kind; long start; };
"""
KERNEL = """\
extern "C" __attribute__((global)) void k{number}(int *out, const int *__restrict__ table, const int *in,
    const Shape *__restrict__ shape, int m, int n, unsigned size, long offset, float scale) {{
  __attribute__((shared)) int lds[256];
  int id = B(workitem_id_x)(), group = B(workgroup_id_x)();
  {prelude}
  int x = {first};
  {middle}
  {use}
}}
"""
LEAVES = [
    *(
        "m",
        "n",
        "(int)size",
        "group",
        "(int)B(workgroup_id_y)()",
        "(int)B(workgroup_size_x)()",
        "3",
        "64",
        "1000",
    ),
    *("m", "n", "group", "shape->rows", "shape->stride", "shape->kind", "(int)(offset >> 3)", "table[group]"),
    *(
        "in[group]",
        "lds[5]",
        "(int)scale",
        "(int)(shape->scale * m)",
        "B(readfirstlane)(id)",
        "(id / 64)",
        "id",
    ),
]
FORMS = [
    *(f"({{}} {operator} {{}})" for operator in "++-**&|^/%"),
    *("({} << 2)", "({} >> 4)", "(({} + 127) / 128)", "({} % 6)", "least<int>({}, {})", "({} < {} ? {} : m)"),
    *("({} == {})", "table[{}]", "in[{}]", "lds[{} & 255]", "__builtin_abs({})", "__builtin_clz({} | 1)"),
    *("(int)({} * scale)", "(int)__builtin_ceilf({} / 3.f)", "(int)((long){} * {} >> 8)", "(int)(short){}"),
    "B(readfirstlane)({})",
]
PRELUDES = ["", "", "lds[id] = in[id]; B(s_barrier)();", "out[id] = m;", "if (group >= n) return;"]
MIDDLES = [
    "",
    "",
    "if (m > n) {{ x = {0}; out[1] = x; }}",
    "for (int i = 0; i < n; i++) x += table[i] ^ {0};",
]
_STORE = "B(raw_buffer_store_b32)(id, B(make_buffer_rsrc)({}, 0, {}, 0), id * 4, {}, 0);"
USES = [
    _STORE.format("out + x", "size", 0),
    _STORE.format("out", "x", 0),
    _STORE.format("out", "size", "x"),
    _STORE.format("out + (long)x * m + offset", "n * 4", 0),
    "for (int i = 0; i < m; i++) " + _STORE.format("out", "size", "x + i * 256"),
]


def expression(random, depth):
    if depth == 0 or random.random() < 0.25:
        return random.choice(LEAVES)
    form = random.choice(FORMS)
    return form.format(*(expression(random, depth - 1) for _ in range(form.count("{}"))))


def kernel(random, number):
    return KERNEL.format(
        number=number,
        prelude=random.choice(PRELUDES),
        first=expression(random, random.randint(1, 3)),
        middle=random.choice(MIDDLES).format(expression(random, 1)),
        use=random.choice(USES),
    )


def optimised(source, gpu):
    device = ["-x", "hip", "--cuda-device-only", f"--offload-arch={gpu}", "-nogpulib", "-nogpuinc"]
    command = ["clang-22", *device, "-w", "-O2", "-S", "-emit-llvm", "-o-", "-"]
    return subprocess.run(command, input=source, check=True, capture_output=True, text=True).stdout


def measure(seed, count):
    random, looping, warned = Random(seed), set(), set()
    for gpu in GPUS:
        text = optimised(HEADER + "".join(kernel(random, number) for number in range(count)), gpu)
        loops = waterfall_loops(to_object(Llvm(), text, "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={gpu}"))
        looping |= {(gpu, name) for name, how_many in loops.items() if how_many}
        warned |= {(gpu, result.function) for result in findings(text, "waterfall-loop")}
    print("false:", *sorted(warned - looping))
    print("missed:", *sorted(looping - warned))
    right = len(warned & looping)
    print(f"{count * len(GPUS)} kernels: {len(looping)} loop, {len(warned)} get a warning")
    print(f"precision {right / len(warned):.1%}, recall {right / len(looping):.1%}")


if __name__ == "__main__":
    measure(int(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 200)
