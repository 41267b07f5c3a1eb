import re

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.immediates.decoded import listing
from wavelens.analysis.facts import Facts
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax.types import IntType

_BITS = {"m0": 32, "exec": 64, "exec_lo": 32, "exec_hi": 32, "flat_scratch": 64}
_BITS |= {"flat_scratch_lo": 32, "flat_scratch_hi": 32}
_NAME = re.compile(r'!\{\s*!"([^"]*)"\s*\}')


@call_check(
    "@llvm.read_register*",
    "@llvm.write_register*",
    "@llvm.read_volatile_register*",
    severity=Severity.WARNING,
)
def invalid_named_register(call: Call, facts: Facts) -> Finding | None:
    """`llvm.read_register` or `llvm.write_register` names a register that llc cannot reach this way.

    It knows `m0`, `exec`, `flat_scratch` and their halves, each at its own width. All are scalar, so a value
    that differs between lanes cannot be written to one.

    GPUs: all.

    Not when: the file names no AMDGPU target, or nothing uses the value that is read.

    Example:
        define amdgpu_kernel void @save(ptr addrspace(1) %p) {
          %m0 = call i64 @llvm.read_register.i64(metadata !{!"m0"})
          store i64 %m0, ptr addrspace(1) %p
          ret void
        }
    """
    is_write = called_intrinsic(call) == "llvm.write_register"
    if call.argument_count != 1 + is_write:
        return None
    name = _NAME.fullmatch(facts.function.scope.metadata_text(call.arguments[0].text) or "")
    fault = name and _fault(name[1], call, is_write, facts)
    if not (fault and is_compiled(call, facts)):
        return None
    return Finding(call.arguments[0], f"llc cannot compile this call: {fault}")


def _fault(name: str, call: Call, is_write: bool, facts: Facts) -> str | None:
    type, gpu = call.arguments[1].type if is_write else call.type, facts.target.processor
    if name not in _BITS:
        return f"it knows no register `{name}`, only {listing([f'`{each}`' for each in _BITS])}"
    if name.startswith("flat_scratch") and gpu and gpu.major == 6:
        return f"{gpu} has no `{name}`"
    if isinstance(type, IntType) and type.bits != _BITS[name]:
        return f"`{name}` has {_BITS[name]} bits, not {type.bits}"
    # llc reads the first lane itself for `m0`.
    if is_write and name != "m0" and facts.get(Uniformity).is_certainly_divergent(call.arguments[1]):
        return f"`{name}` is a scalar register, and this value differs between lanes"
    return None
