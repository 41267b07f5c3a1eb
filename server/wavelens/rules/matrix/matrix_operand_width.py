from wavelens.analysis.facts import Facts
from wavelens.analysis.values.vector_elements import is_short_vector
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter, Source
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.named_arguments import NamedArguments
from wavelens.rules.shared.vector_building import selected_elements
from wavelens.syntax import types

_FORMAT_BITS = {0: 8, 1: 8, 2: 6, 3: 6, 4: 4}
_VALUES_PER_LANE = {"mfma": 32, "wmma": 64}


@combine("mfma.scale.f32.*.f8f6f4", "wmma.*.16x16x128.f8f6f4")
def matrix_operand_width(call: Call, facts: Facts) -> Finding | None:
    """A matrix operand has more registers than its format reads.

    The f8f6f4 instructions take a format for each of A and B, and read only the registers that it fills.
    For 8-, 6- and 4-bit floats that is the first 8, 6 or 4 in `mfma.scale`, and 16, 12 or 8 in `wmma`.
    Cutting each operand to that length frees the rest.

    GPUs: gfx950 has `mfma.scale`, and gfx1250 the `wmma` forms. The rule does not need the GPU to be known.

    Not when: the format is not one of the five that exist, or the elements are not 32 bits wide.

    Before:
        define <4 x float> @fp8_by_fp4(<8 x i32> %a, <8 x i32> %b, <4 x float> %c, i32 %k) {
          %d = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v8i32(
              <8 x i32> %a, <8 x i32> %b, <4 x float> %c, i32 0, i32 4, i32 0, i32 %k, i32 0, i32 %k)
          ret <4 x float> %d
        }

    After:
        define <4 x float> @fp8_by_fp4(<8 x i32> %a, <8 x i32> %b, <4 x float> %c, i32 %k) {
          %d.b = shufflevector <8 x i32> %b, <8 x i32> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
          %d = call <4 x float> @llvm.amdgcn.mfma.scale.f32.16x16x128.f8f6f4.v8i32.v4i32(
              <8 x i32> %a, <4 x i32> %d.b, <4 x float> %c, i32 0, i32 4, i32 0, i32 %k, i32 0, i32 %k)
          ret <4 x float> %d
        }
    """
    arguments = NamedArguments(call)
    rewrite = Rewriter(facts)
    changes: dict[str, Source] = {}
    reasons = []
    for name in "ab":
        matrix, format = arguments[name], arguments.constant(f"{name}_format")
        if format not in _FORMAT_BITS or not is_short_vector(matrix.type):
            continue
        bits, count = _FORMAT_BITS[format], matrix.type.count
        needed = _VALUES_PER_LANE[arguments.intrinsic.partition(".")[0]] * bits // 32
        if needed < count and matrix.type.element in (types.I32, types.FLOAT):
            changes[name] = selected_elements(rewrite, matrix, range(needed), name)
            reasons.append(f"{name.upper()}'s {bits}-bit floats fill {needed} of its {count} registers")
    if not changes:
        return None
    rewrite.change_call(call, arguments.intrinsic, arguments.changed(**changes))
    cuts = " and ".join(f"{name.upper()} to {source.type}" for name, source in changes.items())
    return Finding(call, "matrix " + ", and ".join(reasons), rewrite.fix(f"Cut {cuts}"))
