from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Poison
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced

_PROMISE = "amdgpu-no-implicitarg-ptr"


@combine("implicitarg.ptr")
def absent_implicit_arguments(call: Call, facts: Facts) -> Finding | None:
    """A function asks for the implicit arguments, though its attributes say that it never does.

    With `"amdgpu-no-implicitarg-ptr"` the pointer need not be passed at all, and from version 23 LLVM folds
    the call to `poison`. The fix does the same. It is unsafe because the attribute may be what is wrong,
    left over from before the call was added: then remove the attribute instead.

    GPUs: all.

    Not when: another `"amdgpu-no-..."` attribute denies its own intrinsic. LLVM leaves those calls alone.

    Before:
        define ptr addrspace(4) @hidden() "amdgpu-no-implicitarg-ptr" {
          %r = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
          ret ptr addrspace(4) %r
        }

    After:
        define ptr addrspace(4) @hidden() "amdgpu-no-implicitarg-ptr" {
          ret ptr addrspace(4) poison
        }
    """
    if _PROMISE not in facts.function.attributes.strings:
        return None
    message = f'the function has `"{_PROMISE}"`, so this pointer is poison'
    return replaced(call, facts, Poison(call.type), message, "the attribute may be the mistake")
