"""Files that people give in place of IR, and how to get the IR from each."""

import os

_TAKES_SOURCES = "`check`, `explain` and `kernels` take such a file, and for its IR"
_FROM_TRITON = f"{_TAKES_SOURCES} run it once, and give the .llir file from ~/.triton/cache"
_FROM_HIP = f"{_TAKES_SOURCES} run hipcc -S -emit-llvm -g --offload-device-only --offload-arch=GPU"
_FROM_OPENCL = f"{_TAKES_SOURCES} run clang -S -emit-llvm -g -target amdgcn-amd-amdhsa -mcpu=GPU"
_BESIDE = "give the .llir file that Triton wrote beside it"
_BY_SUFFIX = {
    (".amdgcn", ".s"): f"machine code, not LLVM IR; {_BESIDE}, or the output of clang -S -emit-llvm",
    (".ttir", ".ttgir", ".source"): f"Triton's own IR, not LLVM IR; {_BESIDE}",
    (".mlir",): "MLIR, not LLVM IR; convert its LLVM dialect with mlir-translate --mlir-to-llvmir",
    (".py",): f"Python, not LLVM IR; {_FROM_TRITON}",
    (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c", ".h", ".hpp"): f"source code, not LLVM IR; {_FROM_HIP}",
    (".cl",): f"OpenCL, not LLVM IR; {_FROM_OPENCL}",
}
_BY_FIRST_BYTES = {
    (b"BC\xc0\xde", b"\xde\xc0\x17\x0b"): "LLVM bitcode, not text; convert it with llvm-dis",
    (b"\xff\xfe", b"\xfe\xff"): "UTF-16 text, which LLVM does not read; save it as UTF-8",
    (b"\x7fELF",): "an ELF object, not LLVM IR",
}

HOW_TO_GET_IR = (
    "Triton leaves .llir files in ~/.triton/cache, and clang writes .ll files with -S -emit-llvm; "
    "or name a kernel's .py, .hip or .cl file"
)


def refusal_of(path: str, data: bytes) -> str | None:
    suffix = os.path.splitext(path)[1].lower()
    by_content = (refusal for starts, refusal in _BY_FIRST_BYTES.items() if data.startswith(starts))
    by_name = (refusal for suffixes, refusal in _BY_SUFFIX.items() if suffix in suffixes)
    return next(by_content, None) or next(by_name, None)
