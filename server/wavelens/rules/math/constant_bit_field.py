from wavelens.amdgpu.calls import intrinsic_of
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, Undefined, zero
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.math.support.operands import is_beyond_folding
from wavelens.rules.rule import Finding, combine
from wavelens.rules.shared.replacing import replaced
from wavelens.semantics.scalars import integer_function
from wavelens.syntax import types


@combine("ubfe", "sbfe")
def constant_bit_field(call: Call, facts: Facts) -> Finding | None:
    """A bit-field extract has a constant position, an empty field, or a constant that is out of range.

    With a constant offset and width it is a shift left and a shift right, or one shift if the field reaches
    the top bit. Other passes see through shifts, and the back end turns them into the same instruction.
    Offset and width count modulo the size of the type, so a larger constant is reduced, and a width of 0
    gives 0.

    GPUs: all.

    Not when: the type is neither i32 nor i64.

    Before:
        define i32 @second_byte(i32 %x) {
          %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 8, i32 8)
          ret i32 %r
        }

    After:
        define i32 @second_byte(i32 %x) {
          %r.top = shl i32 %x, 16
          %r = lshr i32 %r.top, 24
          ret i32 %r
        }
    """
    source, offset, width = (each.value for each in call.arguments)
    if call.type not in (types.I32, types.I64) or isinstance(source, Undefined) or is_beyond_folding(call):
        return None
    bits = 32 if call.type is types.I32 else 64
    if isinstance(width, IntConstant) and width.value % bits == 0:
        return replaced(call, facts, zero(call.type), f"the width is 0 modulo {bits}, so the field is empty")
    if not (isinstance(offset, IntConstant) and isinstance(width, IntConstant)):
        return _reduced(call, facts, bits)
    is_signed = intrinsic_of(call) == "sbfe"
    if isinstance(source, IntConstant):
        extract = integer_function("sbfe" if is_signed else "ubfe", bits, bits)
        field = IntConstant(call.type, extract(source.value, offset.value, width.value) or 0)
        return replaced(call, facts, field, f"this field of the constant is {field.text}")
    rewrite = Rewriter(facts)
    above = max(0, bits - offset.value % bits - width.value % bits)
    shifted: Source = (
        rewrite.insert(call, "top", call.type, f"shl {typed(source)}, {above}") if above else source
    )
    shift = "ashr" if is_signed else "lshr"
    rewrite.redefine(call, f"{shift} {typed(shifted)}, {above + offset.value % bits}")
    title = f"Replace with {'shl and ' if above else ''}{shift}"
    return Finding(call, "the field's offset and width are constant", rewrite.fix(title))


def _reduced(call: Call, facts: Facts, bits: int) -> Finding | None:
    for name, operand in zip(("offset", "width"), call.arguments[1:], strict=True):
        if isinstance(operand.value, IntConstant) and operand.value.value >= bits:
            reduced = IntConstant(operand.type, operand.value.value % bits)
            rewrite = Rewriter(facts)
            rewrite.set_operand(operand, reduced)
            title = f"Reduce the {name} to {reduced.text}"
            return Finding(call, f"the {name} counts modulo {bits}", rewrite.fix(title))
    return None
