from wavelens.amdgpu.intrinsics import PREFIX
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.target.support.names import ANY_INTRINSIC, bad_generic_name, bad_name


@call_check(ANY_INTRINSIC, severity=Severity.ERROR, by_form=True)
def undeclared_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """A callee whose name starts with `llvm.` is neither an intrinsic nor declared.

    LLVM declares the intrinsics that it knows by itself, and rejects a call to any other undeclared name. The
    fix calls the intrinsic with the nearest name, if the types fit it, or a removed one's successor.

    GPUs: all.

    Not when: the name is close to no known one, and so may be newer than wavelens, unless
    `llvm-version` says otherwise. `unknown-intrinsic` then warns of an AMDGPU one. Other targets' intrinsics
    are not checked.

    Before:
        define i32 @first(i32 %x) {
          %first = call i32 @llvm.amdgcn.readfirstlain.i32(i32 %x)
          ret i32 %first
        }

    After:
        define i32 @first(i32 %x) {
          %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
          ret i32 %first
        }
    """
    is_amdgpus = (call.callee_name or "").startswith(PREFIX)
    bad = bad_name(call, facts) if is_amdgpus else bad_generic_name(call, facts)
    return Finding(call.callee_span, bad.message, bad.fix) if bad and bad.is_rejected else None
