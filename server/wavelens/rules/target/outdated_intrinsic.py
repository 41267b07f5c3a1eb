from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import lookup
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, combine
from wavelens.rules.target.support.names import is_upgraded
from wavelens.rules.target.support.successors import successor_fix


@combine("ldexp", "atomic.*", "ds.f*", "flat.atomic.*", "global.atomic.*")
def outdated_intrinsic(call: Call, facts: Facts) -> Finding | None:
    """An intrinsic has been removed, though LLVM still upgrades calls to it as it reads them.

    `ldexp` became `llvm.ldexp`, and several atomics became `atomicrmw` operations. The fix writes the
    successor. For an atomic it is unsafe: LLVM's own upgrade also attaches metadata that promises things
    about the memory, and without that the backend may use a compare-and-swap loop.

    GPUs: all.

    Not when: `llvm-version` is one that still has the intrinsic.

    Before:
        define float @scale(float %x, i32 %power) {
          %scaled = call float @llvm.amdgcn.ldexp.f32(float %x, i32 %power)
          ret float %scaled
        }

    After:
        define float @scale(float %x, i32 %power) {
          %scaled = call float @llvm.ldexp.f32.i32(float %x, i32 %power)
          ret float %scaled
        }
    """
    intrinsic = lookup(intrinsic_of(call) or "")
    if not (intrinsic and intrinsic.removal and is_upgraded(intrinsic, facts.llvm_version)):
        return None
    message = (
        f"`{intrinsic.base}` was removed in LLVM {max(intrinsic.versions) + 1}; "
        f"LLVM reads this call as `{intrinsic.removal.successor}`"
    )
    return Finding(call.callee_span, message, successor_fix(call, facts))
