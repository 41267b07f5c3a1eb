from collections.abc import Iterator

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.catalogue import Parameter, lookup
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.intrinsics import base_name
from wavelens.analysis.facts import Facts
from wavelens.caches import bounded_cache
from wavelens.ir.instructions import Call
from wavelens.ir.signatures import CallSignature
from wavelens.ir.values import Unresolved
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.target.support.names import ANY_INTRINSIC, checked_generic


@call_check(ANY_INTRINSIC, severity=Severity.ERROR, by_form=True)
def non_constant_immediate(call: Call, facts: Facts) -> Iterator[Finding]:
    """An argument that is encoded in the instruction is not a literal.

    A parameter marked `immarg` takes a number, `true` or `false`. A value does not do, even one that is
    always the same, and neither do `undef` and `poison`.

    GPUs: all.

    Not when: `llvm-version` is not set and some version takes a value there, or the argument is a constant
    expression, which LLVM may fold to a literal as it reads it.

    Example:
        define void @nap(i32 %cycles) {
          call void @llvm.amdgcn.s.sleep(i32 %cycles)
          ret void
        }
    """
    for parameter in _non_literals(call.callee_name or "", call.signature, facts.llvm_version):
        argument = call.arguments[parameter.index]
        if not isinstance(argument.value, Unresolved):
            name = f" ({parameter.name})" if parameter.name else ""
            subject = f"argument {parameter.index + 1}{name} of `{called_intrinsic(call)}`"
            yield Finding(argument, f"{subject} must be a literal constant, not `{argument.text}`")


@bounded_cache(4096)
def _non_literals(callee: str, call: CallSignature, version: int | None) -> list[Parameter]:
    intrinsic = lookup(base_name(callee) or "")
    if generic := checked_generic(callee, call, version):
        signatures = [generic.signature]
    elif intrinsic and intrinsic.exists_in(version or PROBED_LLVM):
        signatures = [*intrinsic.signatures_in(version)]
    else:
        return []
    forms = [each for each in signatures if not each.mismatches(call.result, call.arguments)]
    return [
        alike[0]
        for is_unfixed, *alike in zip(call.unfixed, *(form.parameters for form in forms), strict=False)
        if is_unfixed and alike and all(each.is_immediate for each in alike)
    ]
