"""Which unit llc picks for a uniform instruction that takes or gives a float."""

from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.units import PINNED, UNKNOWN, Selection, scalar, vector
from wavelens.ir.constants import Constant
from wavelens.ir.fast_math import flags_of
from wavelens.ir.instructions import Instruction
from wavelens.syntax.types import DOUBLE, FLOAT, HALF, I32, I64, VectorType

# From gfx1150, the scalar unit has these in float and half.
_SCALAR_FLOAT = frozenset(
    {"fadd", "fsub", "fmul", "fpext", "fptrunc", "cvt.pkrtz"}
    | {f"llvm.{name}" for name in ("fma", "fmuladd", "floor", "ceil", "trunc", "rint", "roundeven")}
)
# From gfx12 these have forms that write a scalar register.
_SCALAR_FROM_GFX12 = frozenset(
    {"rcp", "rsq", "sqrt", "log", "exp2"}
    | {f"llvm.{name}" for name in ("sqrt", "exp", "exp2", "log", "log2", "log10", "minimum", "maximum")}
)
_NUMBER_EXTREMES = frozenset(f"llvm.{name}" for name in ("minnum", "maxnum", "minimumnum", "maximumnum"))
_CONVERSIONS = ("fptoui", "fptosi", "uitofp", "sitofp")
_MAY_BE_BIT_OPERATIONS = ("select", "llvm.copysign", "llvm.is.fpclass", "class", "wqm", "softwqm")


def float_selection(instruction: Instruction, name: str, facts: Facts) -> Selection:
    """`name` is the opcode or the intrinsic."""
    involved = {instruction.type, *instruction.operand_types}
    has_scalar_floats = facts.target.has("salu-float")
    if name in ("fneg", "llvm.fabs"):
        return scalar(1)
    if name == "fcmp":
        # The vector unit compares into a scalar mask, which the scalar unit can go on from.
        if has_scalar_floats is None:
            return UNKNOWN
        return scalar(1) if has_scalar_floats and DOUBLE not in involved else PINNED
    if name in _MAY_BE_BIT_OPERATIONS or name.endswith("wwm"):
        return UNKNOWN
    if all(isinstance(each.value, Constant) for each in instruction.operands):
        return UNKNOWN
    if DOUBLE in {each.scalar for each in involved}:
        return vector("is computed in double precision, which only the vector unit has")
    if has_scalar_floats is None:
        return UNKNOWN
    if not has_scalar_floats:
        return vector(f"is computed with floats, which the scalar unit of {facts.target.processor} lacks")
    if any(isinstance(each, VectorType) for each in involved) and name != "cvt.pkrtz":
        return UNKNOWN
    if name in _CONVERSIONS:
        if involved == {FLOAT, I32}:
            return scalar(1)
        is_vector = involved == {HALF, I32} or instruction.operand_types[0] is I64
        return vector("is a conversion that only the vector unit has") if is_vector else UNKNOWN
    if name in _SCALAR_FLOAT:
        return scalar(1) if involved - {FLOAT, HALF} <= {instruction.type} - {DOUBLE} else UNKNOWN
    if name in _NUMBER_EXTREMES or (name in _SCALAR_FROM_GFX12 and facts.target.has("gfx12-insts")):
        return UNKNOWN
    if name == "fdiv" and (
        flags_of(instruction)
        or "fpmath" in instruction.attachments
        or any(isinstance(each.value, Constant) for each in instruction.operands)
    ):
        return UNKNOWN
    return vector(f"is a `{name}`, which only the vector unit has")
