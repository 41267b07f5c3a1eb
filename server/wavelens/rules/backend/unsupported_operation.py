from collections.abc import Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import GlobalAddress
from wavelens.ir.instructions import Call, Instruction
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax import types

_NO_FRAME = ("llvm.frameaddress", "llvm.addressofreturnaddress", "llvm.sponentry")
_DOUBTFUL = (*_NO_FRAME, "llvm.stacksave", "llvm.fptrunc.round", "llvm.amdgcn.ds.ordered")
_ROUNDED_CONVERSIONS = ((types.FLOAT, types.HALF), (types.DOUBLE, types.FLOAT))
_WITHOUT_ORDERED_COUNT = ("amdgpu_hs", "amdgpu_ls", "amdgpu_es")
_INTERPOSABLE = ("weak", "linkonce", "common", "extern_weak")


@function_check(Severity.WARNING, needs=["call", "invoke", "callbr", "va_arg"])
def unsupported_operation(facts: Facts) -> Iterator[Finding]:
    """AMDGPU's backend has no way to do this operation.

    There is no frame address and no `va_arg` instruction. `llvm.fptrunc.round` takes only the steps and the
    modes that the hardware has. OpenCL's `printf` is formatted on the host, so its format must be a constant
    string. A call to a function marked `"dontcall-error"` stops llc by design.

    GPUs: all.

    Not when: the file names no AMDGPU target, or llc drops the instruction first.

    Example:
        define amdgpu_kernel void @trace(ptr addrspace(1) %out) {
          %frame = call ptr addrspace(5) @llvm.frameaddress.p5(i32 0)
          store ptr addrspace(5) %frame, ptr addrspace(1) %out
          ret void
        }
    """
    faults = [(each, "AMDGPU has no `va_arg` instruction") for each in instructions_with(facts, "va_arg")]
    faults += [(call, fault) for call in _doubtful_calls(facts) if (fault := _call_fault(call))]
    for instruction, fault in faults:
        if is_compiled(instruction, facts):
            yield Finding(instruction, f"{fault}, so llc cannot compile this")


def _doubtful_calls(facts: Facts) -> Iterator[Call]:
    for name, calls in facts.function.callees.items():
        if name.startswith(_DOUBTFUL) or not name.startswith("llvm."):
            yield from calls


def _call_fault(call: Call) -> str | None:
    name = call.callee_name or ""
    if name == "printf":
        return None if _has_known_format(call) else "the format of `printf` is not a constant string"
    if not name.startswith("llvm."):
        callee = call.prototype
        is_forbidden = callee and callee.is_declaration and "dontcall-error" in callee.attributes.strings
        return f'`@{name}` is marked `"dontcall-error"`' if is_forbidden else None
    intrinsic = called_intrinsic(call)
    if intrinsic in _NO_FRAME:
        return f"AMDGPU has no `{intrinsic}`"
    if intrinsic == "llvm.stacksave" and address_space_of(call.type) != AddressSpace.PRIVATE:
        return "the stack pointer is a `ptr addrspace(5)`"
    if intrinsic == "llvm.fptrunc.round" and call.argument_count == 2:
        return _rounding_fault(call)
    convention = call.function.calling_convention
    if intrinsic in ("ds.ordered.add", "ds.ordered.swap") and convention in _WITHOUT_ORDERED_COUNT:
        return f"a shader with `{convention}` has no `{intrinsic}`"
    return None


def _rounding_fault(call: Call) -> str | None:
    value, mode = call.arguments
    if (value.type.scalar, call.type.scalar) not in _ROUNDED_CONVERSIONS:
        return f"AMDGPU cannot round `{value.type.scalar}` to `{call.type.scalar}` in a chosen mode"
    return "AMDGPU cannot round ties away from zero" if "tonearestaway" in mode.text else None


def _has_known_format(call: Call) -> bool:
    """True where in doubt. llc looks through casts, and leaves `printf` alone if the module defines it."""
    scope, callee = call.function.scope, call.prototype
    is_lowered = (
        callee and callee.is_declaration and call.argument_count and "nobuiltin" not in call.attributes
    )
    if not is_lowered or scope.defines("@__ockl_hostcall_internal") or scope.mentions('!"openmp"'):
        return True
    format = call.arguments[0].value
    if isinstance(format, GlobalAddress) and (variable := scope.variable(format.name)):
        return (
            variable.is_constant
            and variable.initializer is not None
            and variable.linkage not in _INTERPOSABLE
        )
    is_computed = isinstance(format, Instruction) and format.opcode in ("load", "call", "phi", "select")
    return not (is_computed or format in call.function.arguments)
