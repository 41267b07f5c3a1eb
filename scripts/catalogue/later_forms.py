"""Signatures that no release's headers give, in the form that `read_signatures` returns."""

_TO_LDS = "ptr addrspace(3);i32 immarg"
_WMMA = "anyfloat anyfloat;$0;$1;$1;i16 immarg;$0;i1 immarg;i1 immarg"
_SIGNED_A_B_C = "$0;i1 immarg;$1;i1 immarg"
_TENSOR = ";void;<4 x i32>;<8 x i32>;<4 x i32>;<4 x i32>;<8 x i32>;i32 immarg"

# LLVM 22 adds the last operand, clamp, as it reads these.
UPGRADED_BY_22 = {
    "wmma.i32.16x16x64.iu8": f"anyint anyint;{_SIGNED_A_B_C};$1;$0;i1 immarg;i1 immarg",
    "swmmac.i32.16x16x128.iu8": f"anyint anyint anyint anyint;{_SIGNED_A_B_C};$2;$0;$3;i1 immarg;i1 immarg",
}

# As LLVM 24git has them, in the build inside Triton 3.9.0. Each replaces any form of LLVM 22.
CHANGED_IN_24 = {
    "asyncmark": ";void",
    "av.load.b128": "anyptr;<4 x i32>;$0;metadata",
    "av.store.b128": "anyptr;void;$0;<4 x i32>;metadata",
    "cvt.scalef32.pk32.bf6.f32": ";<6 x i32>;<32 x float>;float",
    "cvt.scalef32.pk32.fp6.f32": ";<6 x i32>;<32 x float>;float",
    "global.load.async.lds": f";void;ptr addrspace(1);{_TO_LDS};i32 immarg;i32 immarg",
    "load.async.to.lds": f"anyptr;void;$0;{_TO_LDS};i32 immarg;i32 immarg",
    "ptr.s.buffer.load": "any;$0;ptr addrspace(8);i32;i32 immarg",
    "s.alloc.vgpr": ";i1;i32",
    "s.prefetch.inst": "anyptr;void;$0;i32",
    "s.wait.event": ";void;i16 immarg",
    "tensor.load.to.lds": _TENSOR,
    "tensor.store.from.lds": _TENSOR,
    "wait.asyncmark": ";void;i16 immarg",
    "wmma.bf16.16x16x32.bf16": _WMMA,
    "wmma.bf16f32.16x16x32.bf16": "anyfloat anyfloat anyfloat;$0;$1;$1;i16 immarg;$2;i1 immarg;i1 immarg",
    "wmma.f16.16x16x32.f16": _WMMA,
    "wmma.f32.16x16x32.bf16": _WMMA,
    "wmma.f32.16x16x32.f16": _WMMA,
    "wmma.f32.16x16x4.f32": _WMMA,
    "wmma.f64.16x16x4.f64": f"anyfloat anyfloat;{_SIGNED_A_B_C};$1;i16 immarg;$0;i1 immarg;i1 immarg",
    **{f"permlane.{kind}": "any;$0;$0;i32;i32" for kind in ("bcast", "down", "up", "xor")},
    **{
        f"{memory}.load.monitor.b{bits}": f"any;$0;{pointer};i32 immarg;metadata"
        for memory, pointer in (("flat", "ptr"), ("global", "ptr addrspace(1)"))
        for bits in (32, 64, 128)
    },
    **{
        f"{kind}{spelling}.buffer.load.async.lds": f";void;{rsrc};{_TO_LDS};{offsets};i32 immarg;i32 immarg"
        for kind, offsets in (("raw", "i32;i32"), ("struct", "i32;i32;i32"))
        for spelling, rsrc in (("", "<4 x i32>"), (".ptr", "ptr addrspace(8)"))
    },
}

# LLVM 24git still reads LLVM 22's form of these, and drops the two operands that negate A and B.
UPGRADED_BY_24 = [name for name in CHANGED_IN_24 if name.startswith("wmma.") and "f64" not in name]

# Forms from later in 24git, as in Triton 3.9.0's separate code generator. They count beside the earlier ones.
ADDED_DURING_24 = {
    "make.buffer.rsrc": "anyptr anyptr anyint;$0;$1;i16;$2;i32",
    "s.barrier.init": ";void;ptr addrspace(15);i32",
    "s.barrier.join": ";void;ptr addrspace(15)",
    "s.barrier.signal.var": ";void;ptr addrspace(15);i32",
    "s.get.named.barrier.state": ";i32;ptr addrspace(15)",
    "s.wakeup.barrier": ";void;ptr addrspace(15)",
}
