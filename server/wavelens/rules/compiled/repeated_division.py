from collections.abc import Iterator

from wavelens.rules.compiled.support.kind import CompiledFacts, compiled_check
from wavelens.rules.rule import FileNote, Severity

_LEAST_DIVISIONS = 8
_LEAST_USES_OF_A_DIVISOR = 4


@compiled_check(Severity.INFO)
def repeated_division(facts: CompiledFacts) -> Iterator[FileNote]:
    """An innermost loop divides many floats by the same value.

    The GPU has no instruction for a correctly rounded division, so each takes about ten. To divide once and
    multiply takes one for each element. The compiler may not do that for you, since it rounds differently,
    and overflows if the divisor is so small that its reciprocal does.

    GPUs: all.

    Not when: one source line has fewer than 8 divisions in the loop, the divisors differ, or fast-math flags
    already allow the cheaper code.

    Example:
        ; wavelens: mcpu=gfx942
        define amdgpu_kernel void @normalise(ptr addrspace(1) %rows, float %sum, i32 %count) {
        entry:
          %one = insertelement <8 x float> poison, float %sum, i32 0
          %all = shufflevector <8 x float> %one, <8 x float> poison, <8 x i32> zeroinitializer
          br label %loop
        loop:
          %i = phi i32 [ 0, %entry ], [ %next, %loop ]
          %row = getelementptr <8 x float>, ptr addrspace(1) %rows, i32 %i
          %x = load <8 x float>, ptr addrspace(1) %row
          %y = fdiv <8 x float> %x, %all
          store <8 x float> %y, ptr addrspace(1) %row
          %next = add i32 %i, 1
          %more = icmp ult i32 %next, %count
          br i1 %more, label %loop, label %done
        done:
          ret void
        }
    """
    for span, count, divisors, loop_size in facts.divisions:
        if count >= max(_LEAST_DIVISIONS, divisors * _LEAST_USES_OF_A_DIVISOR):
            by = "one value" if divisors == 1 else f"{divisors:,} values"
            yield FileNote(
                span,
                f"each pass of this loop makes {count:,} IEEE divisions by {by}, at about ten of its "
                f"{loop_size:,} instructions each. If the last bit may differ, multiply by the reciprocal",
            )
