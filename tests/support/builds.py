"""Writes small builds in the layout of Triton's cache, and has the real Triton write larger ones."""

import importlib.util
import json
import os
import subprocess
import sys
import time

from tests.support import needs

SOURCE = """import triton
import triton.language as tl


@triton.jit
def copy(X, Y, STRIDE: tl.constexpr):
    i = tl.arange(0, 64)
    x = tl.load(X + i * STRIDE)
    tl.store(Y + i, x)


STRIDE = 1024
"""
_IR = """target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @copy(ptr addrspace(1) %0, ptr addrspace(1) %1) !dbg !3 {{
  %3 = call i32 @llvm.amdgcn.workitem.id.x(), !dbg !5
  %4 = mul i32 %3, {stride}, !dbg !6
  %5 = getelementptr float, ptr addrspace(1) %0, i32 %4, !dbg !6
  %6 = load float, ptr addrspace(1) %5, !dbg !6
  %7 = getelementptr float, ptr addrspace(1) %1, i32 %3, !dbg !7
  store float %6, ptr addrspace(1) %7, !dbg !7
  ret void, !dbg !7
}}

declare i32 @llvm.amdgcn.workitem.id.x()

!llvm.dbg.cu = !{{!0}}
!llvm.module.flags = !{{!2}}

!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, producer: "triton", emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "{name}", directory: "{folder}")
!2 = !{{i32 2, !"Debug Info Version", i32 3}}
!3 = distinct !DISubprogram(name: "copy", file: !1, line: 6, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{{}})
!5 = !DILocation(line: 7, column: 9, scope: !3)
!6 = !DILocation(line: 8, column: 9, scope: !3)
!7 = !DILocation(line: 9, column: 5, scope: !3)
"""
_ASSEMBLY = """\t.amdgcn_target "amdgcn-amd-amdhsa--{gpu}"
\t.type\tcopy,@function
copy:                                   ; @copy
\t.file\t1 "{folder}" "{name}"
\t.loc\t1 6 0
\ts_load_dwordx4 s[0:3], s[4:5], 0x0
\t.loc\t1 8 9
{shift}\tglobal_load_dword v1, v1, s[0:1]
\t.loc\t1 9 5
\ts_waitcnt vmcnt(0)
\tglobal_store_dword v0, v1, s[2:3]
\ts_endpgm
.Lfunc_end0:
; Kernel info:
; TotalNumSgprs: 12
; TotalNumVgprs: {vgprs}
; ScratchSize: 0
; LDSByteSize: 0 bytes/workgroup (compile time only)
; Occupancy: {occupancy}
\t.amdgpu_metadata
---
amdhsa.kernels:
  - .max_flat_workgroup_size: {lanes}
    .name:           copy
    .vgpr_spill_count: 0
    .wavefront_size: 64
...
"""


def write_source(path, text=SOURCE, age=100):
    """`age` is in seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    os.utime(path, (time.time() - age,) * 2)
    return path


def write_build(folder, source, stride=1024, gpu="gfx942", vgprs=8, age=50, **options):
    """A build of `SOURCE`, whose load is uncoalesced unless `stride` is 1. Gives the path of its IR."""
    folder.mkdir(parents=True, exist_ok=True)
    place = {"folder": source.absolute().parent, "name": source.name}
    metadata = {"target": {"backend": "hip", "arch": gpu, "warp_size": 64}, "num_warps": 1, "shared": 0}
    metadata |= options
    figures = {"vgprs": vgprs, "occupancy": min(8, 512 // vgprs), "lanes": 64 * metadata["num_warps"]}
    shift = "" if stride == 1 else "\tv_lshlrev_b32_e32 v1, 12, v0\n"
    for suffix, text in (
        ("llir", _IR.format(stride=stride, **place)),
        ("amdgcn", _ASSEMBLY.format(gpu=gpu, shift=shift, **figures, **place)),
        ("json", json.dumps(metadata)),
    ):
        write_source(folder / f"copy.{suffix}", text, age)
    return folder / "copy.llir"


# Run as a program, it compiles its kernel as a launch would, which needs no GPU.
TRITON_SOURCE = """import triton
import triton.language as tl


@triton.jit
def row_softmax(X, Y, stride, BLOCK: tl.constexpr):
    columns = tl.program_id(0) * stride + tl.arange(0, BLOCK)
    x = tl.load(X + columns)
    e = tl.exp(x - tl.max(x, 0))
    tl.store(Y + columns, e / tl.sum(e, 0))


BLOCK = 4096

if __name__ == "__main__":
    from triton.backends.compiler import GPUTarget

    signature = {"X": "*fp32", "Y": "*fp32", "stride": "i32", "BLOCK": "constexpr"}
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(3)}
    source = triton.compiler.ASTSource(row_softmax, signature, {"BLOCK": BLOCK}, aligned)
    triton.compile(source, GPUTarget("hip", "gfx942", 64), {"num_warps": 1, "waves_per_eu": 8})
"""
SPILLING_BLOCK, SMALL_BLOCK = "BLOCK = 4096", "BLOCK = 256"


def need_triton():
    if importlib.util.find_spec("triton") is None:
        needs.missing("Triton: pip install triton")


def run_with_triton(source, cache, **environment):
    need_triton()
    environment = {**os.environ, "TRITON_CACHE_DIR": str(cache), **environment}
    subprocess.run([sys.executable, source], env=environment, check=True, cwd=source.parent)
