from collections.abc import Iterator

from wavelens.amdgpu.immediates.matrix import decode_matrix_format
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.syntax.types import VectorType


@call_check("*.f8f6f4", severity=Severity.ERROR)
def matrix_format_mismatch(call: Call, facts: Facts) -> Iterator[Finding]:
    """An operand of an `f8f6f4` matrix operation is too short for the format that the call names.

    Each lane holds 32 elements of an MFMA operand, and 64 of a WMMA one. An immediate says whether they have
    8, 6 or 4 bits, and LLVM's verifier requires a vector with room for them.

    GPUs: gfx950 and gfx1250.

    Not when: the vector is longer than it need be, which `matrix-operand-width` offers to mend.

    Example:
        define <4 x float> @tile(<4 x i32> %a, <4 x float> %c) {
          %d = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4(<4 x i32> %a, <4 x i32> %a, <4 x float> %c, i32 0, i32 4, i32 0, i32 0, i32 0, i32 0)
          ret <4 x float> %d
        }
    """  # noqa: E501
    arguments = NamedArguments(call)
    elements = 32 if arguments.intrinsic.startswith("mfma") else 64
    for name in "ab":
        number = arguments.constant(f"{name}_format")
        if number is None:
            continue
        operand, format = arguments[name], decode_matrix_format(number)
        if format is None:
            yield Finding(arguments[f"{name}_format"], f"{number} is no matrix format; they go from 0 to 4")
            continue
        words = elements * int(format.label[-1]) // 32
        if isinstance(operand.type, VectorType) and operand.type.count < words:
            yield Finding(
                operand,
                f"{name.upper()} holds {format.label}, which takes `<{words} x i32>`, not `{operand.type}`",
            )
