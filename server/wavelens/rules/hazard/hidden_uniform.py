from collections.abc import Iterator

from wavelens.analysis.facts import Facts
from wavelens.analysis.libraries import is_in_installed_library
from wavelens.analysis.registers.hidden import Cost, hidden_uniforms
from wavelens.ir import traits
from wavelens.rules.hazard.support.hidden_values import hidden_fact, revealing_fixes
from wavelens.rules.rule import Finding, Note, Severity, function_check

_MOST_NOTES = 8


@function_check(Severity.INFO, needs=[traits.AMDGPU_INTRINSIC])
def hidden_uniform(facts: Facts) -> Iterator[Finding]:
    """Every lane holds the same value, but LLVM must assume otherwise, and pays for it.

    LLVM does not see that the result of an all-reduce, or `id / 64`, is uniform. It then branches by masking
    exec, or builds a waterfall loop. One `readfirstlane` tells it. The finding is where the [lanes](lanes.md)
    come to agree, and its notes are the branches and operands that gain.

    The fix is unsafe: it needs whole waves, which the IR seldom promises, and the read itself takes time.

    GPUs: all, if the wave size is known.

    Not when: nothing gains, or inlining and promoting variables would cure it anyway. Nor in code from
    an installed library, or in a kernel that reads the y or z id and whose shape is not known. A comparison
    such as `id < 256` is reported only if it guards a loop: reading it costs more than masking exec once.

    Before:
        define amdgpu_kernel void @first_wave(ptr addrspace(1) %out) "target-cpu"="gfx942" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %wave = lshr i32 %id, 6
          %first = icmp eq i32 %wave, 0
          br i1 %first, label %work, label %done
        work:
          store i32 %id, ptr addrspace(1) %out
          br label %done
        done:
          ret void
        }

    After:
        define amdgpu_kernel void @first_wave(ptr addrspace(1) %out) "target-cpu"="gfx942" {
          %id = call i32 @llvm.amdgcn.workitem.id.x()
          %wave = lshr i32 %id, 6
          %first.uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %wave)
          %first = icmp eq i32 %first.uniform, 0
          br i1 %first, label %work, label %done
        work:
          store i32 %id, ptr addrspace(1) %out
          br label %done
        done:
          ret void
        }
    """
    for value, costs in facts.get(hidden_uniforms).items():
        # A value that was hoisted has lost its source line, but its users still have theirs.
        in_library = (is_in_installed_library(each.user, facts) for each in costs)
        if is_in_installed_library(value, facts) or all(in_library):
            continue
        message = f"{hidden_fact(value, facts)}, but LLVM cannot tell, so {_price(costs)}"
        notes = [Note(each.user.span, _note(each)) for each in costs[:_MOST_NOTES]]
        yield Finding(value.name_span or value, message, facts.get(revealing_fixes)[value], notes)


def _price(costs: list[Cost]) -> str:
    loops = len([each for each in costs if each.is_waterfall])
    branches = len(costs) - loops
    parts = []
    if branches:
        parts.append(f"{branches} branches mask exec" if branches > 1 else "a branch masks exec")
    if loops:
        parts.append(f"llc builds {loops} waterfall loops" if loops > 1 else "llc builds a waterfall loop")
    return " and ".join(parts)


def _note(cost: Cost) -> str:
    return "This would need no waterfall loop" if cost.is_waterfall else "This would be a scalar branch"
