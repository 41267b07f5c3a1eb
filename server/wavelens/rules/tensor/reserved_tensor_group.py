from wavelens.analysis.facts import Facts
from wavelens.ir.constants import Undefined, VectorConstant, is_all_zero_bits, zero
from wavelens.ir.instructions import Call
from wavelens.ir.values import Unresolved
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.tensor.support.descriptors import GROUP_TYPES, TRANSFERS, group_count


@call_check(*TRANSFERS, severity=Severity.WARNING)
def reserved_tensor_group(call: Call, facts: Facts) -> Finding | None:
    """A tensor transfer passes something other than zero in its reserved fifth group.

    From LLVM 23 a transfer takes five descriptor groups, but gfx1250's instruction has only four. Whatever
    is in the fifth is dropped without a word, and a later GPU may give it a meaning. Zeroing it changes
    nothing on gfx1250.

    GPUs: gfx1250 and gfx1251.

    Not when: the GPU is unknown or another one, or each element is zero, `undef` or `poison`.

    Before:
        ; wavelens: mcpu=gfx1250 llvm-version=23
        define amdgpu_kernel void @copy(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
          call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d,
              <8 x i32> %b, i32 0)
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1250 llvm-version=23
        define amdgpu_kernel void @copy(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
          call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d,
              <8 x i32> zeroinitializer, i32 0)
          ret void
        }
    """
    processor = facts.target.processor
    if not (processor and processor.is_gfx1250_family) or group_count(call.signature) != len(GROUP_TYPES):
        return None
    reserved = call.arguments[4]
    value = reserved.value
    parts = value.elements if isinstance(value, VectorConstant) else [value]
    if all(is_all_zero_bits(each) or isinstance(each, Undefined | Unresolved) for each in parts):
        return None
    rewrite = Rewriter(facts)
    rewrite.set_operand(reserved, zero(reserved.type))
    message = f"the fifth descriptor group is reserved and should be zero: {processor} ignores it"
    return Finding(reserved, message, rewrite.fix("Zero the reserved group"))
