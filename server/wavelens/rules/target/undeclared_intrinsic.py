from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.target.support.names import ANY_AMDGPU_CALLEE, bad_name


@call_check(ANY_AMDGPU_CALLEE, severity=Severity.ERROR)
def undeclared_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """An `llvm.amdgcn` callee is neither an intrinsic nor declared.

    LLVM declares the intrinsics that it knows by itself, and rejects a call to any other undeclared name. The
    fix calls the intrinsic with the nearest name, if the types fit it, or a removed one's successor.

    GPUs: all.

    Not when: the name is close to no known one, and so may be newer than wavelens. `unknown-intrinsic` then
    warns of it, unless `llvm-version` is 22 or earlier.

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
    bad = bad_name(call, facts)
    return Finding(call.callee_span, bad.message, bad.fix) if bad and bad.is_rejected else None
