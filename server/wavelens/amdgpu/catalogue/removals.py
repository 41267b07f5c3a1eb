"""What took the place of each removed intrinsic."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Removal:
    successor: str
    """A full intrinsic name, or an instruction such as `atomicrmw fadd`."""
    is_upgraded: bool = False
    """Whether LLVM 22 rewrites the old call as it reads the file, so that it still compiles."""
    keeps_arguments: bool = False
    """Whether renaming the callee is all that it takes."""


_ATOMIC_OPERATIONS = {
    "atomic.inc": "uinc_wrap",
    "atomic.dec": "udec_wrap",
    "atomic.cond.sub.u32": "usub_cond",
} | {
    f"{memory}.{operation}": operation
    for memory in ("ds", "flat.atomic", "global.atomic")
    for operation in ("fadd", "fmin", "fmax")
}

_OTHERS = {
    "ldexp": Removal("llvm.ldexp", is_upgraded=True, keeps_arguments=True),
    "buffer.atomic.csub": Removal("llvm.amdgcn.struct.buffer.atomic.sub.clamp.u32"),
    "global.atomic.csub": Removal("atomicrmw usub_sat"),
    "global.load.tr": Removal("llvm.amdgcn.global.load.tr.b64 or llvm.amdgcn.global.load.tr.b128"),
    "s.barrier.signal.isfirst.var": Removal("llvm.amdgcn.s.barrier.signal.isfirst"),
    "tensor.load.to.lds.d2": Removal("llvm.amdgcn.tensor.load.to.lds"),
    "tensor.store.from.lds.d2": Removal("llvm.amdgcn.tensor.store.from.lds"),
}


def removal_of(base: str) -> Removal | None:
    if base in _ATOMIC_OPERATIONS:
        return Removal(f"atomicrmw {_ATOMIC_OPERATIONS[base]}", is_upgraded=True)
    if base in _OTHERS:
        return _OTHERS[base]
    if base.startswith(("buffer.load", "buffer.store", "buffer.atomic.", "tbuffer.")):
        return Removal(f"llvm.amdgcn.struct.{base}")
    return None
