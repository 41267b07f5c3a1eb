from wavelens.amdgpu.catalogue import Mismatch, check_call, lookup
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.intrinsics import base_name
from wavelens.analysis.facts import Facts
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Call
from wavelens.ir.signatures import CallSignature
from wavelens.ir.values import Unresolved
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.target.support.names import ANY_INTRINSIC, checked_generic
from wavelens.syntax.types import FunctionType


@call_check(ANY_INTRINSIC, severity=Severity.ERROR, by_form=True)
def wrong_signature(call: Call, facts: Facts) -> Finding | None:
    """A call's types do not fit the intrinsic, or its declaration.

    The result, the number of arguments or an argument's type is wrong. If another LLVM version has the form
    that the call uses, the message says which.

    GPUs: all.

    Not when: `llvm-version` is not set and some version has this form. The type suffix of the name does not
    matter, since LLVM corrects it. Another version's tensor transfer is left to `unsupported-tensor-form`.
    LLVM's own intrinsics, such as `llvm.fma`, are known as of LLVM 22, and not checked for another version.

    Example:
        define i32 @broadcast(i32 %x, i64 %lane) {
          %picked = call i32 @llvm.amdgcn.readlane.i32(i32 %x, i64 %lane)
          ret i32 %picked
        }
    """
    base, mismatch, called_as = _judge(call.callee_name or "", call.signature, facts.llvm_version)
    prototype = call.prototype if called_as else None
    if mismatch is None and (prototype is None or prototype.type is called_as):
        return None
    # An argument with another type than its definition's is reported as that.
    if any(isinstance(each.value, Unresolved) for each in call.arguments):
        return None
    if mismatch is None:
        declared = prototype and prototype.type
        if _has_aliases(str(declared)):
            return None
        return Finding(call.callee_span, f"`{base}` is declared as `{declared}`, but called as `{called_as}`")
    index = mismatch.argument_index
    span = call.callee_span if index is None else call.arguments[index].typed_span
    return Finding(span, f"`{base}` {mismatch.message}")


def _has_aliases(type: str) -> bool:
    """A named type, or a symbolic address space."""
    return "%" in type or '"' in type


@bounded_cache(4096)
def _judge(
    callee: str, call: CallSignature, version: int | None
) -> tuple[str, Mismatch | None, FunctionType | None]:
    """The intrinsic, what is wrong with the call, and the type that its declaration must have, if known."""
    if _has_aliases(call.function_type.text):
        return callee, None, None
    if generic := checked_generic(callee, call, version):
        return generic.name, generic.mismatch(call.result, call.arguments), call.function_type
    base = base_name(callee) or ""
    intrinsic = lookup(base)
    # Where it is not an intrinsic, it is an ordinary function, which may be called with any types.
    if intrinsic is None or not intrinsic.exists_in(version or PROBED_LLVM):
        return callee, None, None
    checked_version = None if base.startswith("tensor.") else version
    return base, check_call(base, call.result, call.arguments, checked_version), call.function_type
