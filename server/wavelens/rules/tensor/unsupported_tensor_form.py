from wavelens.analysis.facts import Facts
from wavelens.ir.constants import zero
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, combine
from wavelens.rules.tensor.support.descriptors import (
    FIRST_LLVM_WITH_FIVE_GROUPS,
    FIRST_LLVM_WITH_TENSORS,
    GROUP_TYPES,
    TRANSFERS,
)
from wavelens.rules.tensor.support.migration import (
    declaration_changes,
    form_name,
    migrated_group_count,
    survey_of,
    transfer_of,
)

_FORMS = {2: "`.d2`", 4: "four-group", 5: "five-group"}


@combine(*TRANSFERS, *(f"{transfer}.d2" for transfer in TRANSFERS))
def unsupported_tensor_form(call: Call, facts: Facts) -> Finding | None:
    """A tensor transfer has a form that the chosen LLVM version does not read.

    LLVM 21 and 22 have a four-group form and the two-group `.d2`. From LLVM 23 there is one form, with five
    groups, and no version upgrades another's text. An absent group reads as zero, so the fix pads the call
    with zero groups, or drops groups that are zero.

    The calls share a declaration, which the fix rewrites or removes, so migrate them all. The fix is unsafe
    while the file has a transfer that cannot follow, because no version would read the result.

    GPUs: gfx1250 and gfx1251 have the instruction. The rule does not need the GPU to be known.

    Not when: `llvm-version` is not set. A call whose fifth group is not zero is reported without a fix;
    on gfx1250, `reserved-tensor-group` zeroes it first.

    Before:
        ; wavelens: llvm-version=23
        define amdgpu_kernel void @copy(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
          call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %a, <8 x i32> %b,
              <4 x i32> %c, <4 x i32> %d, i32 0)
          ret void
        }

    After:
        ; wavelens: llvm-version=23
        define amdgpu_kernel void @copy(<4 x i32> %a, <8 x i32> %b, <4 x i32> %c, <4 x i32> %d) {
          call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %a, <8 x i32> %b,
              <4 x i32> %c, <4 x i32> %d, <8 x i32> zeroinitializer, i32 0)
          ret void
        }
    """
    version = facts.llvm_version
    if version is None or version < FIRST_LLVM_WITH_TENSORS or call.callee_name is None:
        return None
    *groups, policy = call.arguments
    to_five_groups = version >= FIRST_LLVM_WITH_FIVE_GROUPS
    if to_five_groups == (len(groups) == 5):
        return None
    message = f"LLVM {version} has no {_FORMS[len(groups)]} form of this transfer"
    values = [each.value for each in call.arguments]
    count = migrated_group_count(call.signature, values, call.callee_name, to_five_groups)
    if count is None:
        return Finding(call, f"{message}, and dropping the fifth group would lose its content")
    scope, transfer = facts.function.scope, transfer_of(call.callee_name)
    padding = [zero(type) for type in GROUP_TYPES[len(groups) : count]]
    rewrite = Rewriter(facts)
    rewrite.change_call(call, form_name(transfer, count), [*groups[:count], *padding, policy], redeclare=True)
    for name, text in declaration_changes(scope, transfer, to_five_groups).items():
        rewrite.set_declaration(name, text)
    risk = "another transfer in the file cannot follow" if survey_of(scope, to_five_groups).stuck else None
    return Finding(call, message, rewrite.fix(f"Migrate to the {_FORMS[count].strip('`')} form", risk))
