from collections.abc import Iterator

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import FloatConstant
from wavelens.ir.instructions import Instruction, Operand
from wavelens.ir.opcodes import FLOAT_OPERATORS
from wavelens.rules.cost.support.reporting import runs_optimised
from wavelens.rules.rule import Finding, Note, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with
from wavelens.syntax import types

_LONGEST_EXPRESSION = 64


@function_check(Severity.INFO, needs=["fptrunc"])
def stray_double(facts: Facts) -> Iterator[Finding]:
    """An expression takes floats and gives a float, but is worked out in `double` with a `double` constant.

    In C, `0.5 * x` widens `x`, and everything after it; `0.5f * x` does not. A `double` takes two registers,
    and on consumer GPUs its arithmetic runs at a sixteenth of the rate or less. There is no fix, since
    `float` rounds differently: change the literal in the source.

    GPUs: all.

    Not when: a `double` from elsewhere goes into the expression, part of it is kept as a `double`, or the
    function is `optnone`.

    Example:
        define amdgpu_kernel void @scale(ptr addrspace(1) %p, float %x) {
          %wide = fpext float %x to double
          %scaled = fmul double %wide, 1.100000e+00
          %narrow = fptrunc double %scaled to float
          store float %narrow, ptr addrspace(1) %p
          ret void
        }
    """
    told: set[FloatConstant] = set()
    for narrowing in instructions_with(facts, "fptrunc"):
        operations = _expression(narrowing) if narrowing.operand_types[0] is types.DOUBLE else []
        literal = next((each for step in operations for each in _literals(step)), None)
        if literal is None or literal.value in told or not runs_optimised(narrowing, facts):
            continue
        assert isinstance(literal.value, FloatConstant)
        # Unrolling repeats an expression, literal and all.
        told.add(literal.value)
        count = f"{len(operations)} operations run" if len(operations) > 1 else "the operation runs"
        message = f"with this `double` constant, {count} in `double` to give a `{narrowing.type}`"
        yield Finding(
            literal,
            f"{message}; if `float` is precise enough, give the source's literals an `f`",
            notes=[Note(narrowing.span, "the result is narrowed again here")],
        )


def _expression(narrowing: Instruction) -> list[Instruction]:
    """The arithmetic that leads to it, in source order. Empty unless it all starts from narrower values."""
    operations: set[Instruction] = set()
    pending, widens = [narrowing.operands[0].value], False
    for value in pending:
        if isinstance(value, FloatConstant) or value in operations:
            continue
        if not isinstance(value, Instruction) or len(operations) > _LONGEST_EXPRESSION:
            return []
        if _is_arithmetic(value):
            operations.add(value)
            pending += (each.value for each in value.operands)
        elif value.opcode == "fpext":
            widens = True
        elif value.opcode not in ("sitofp", "uitofp"):
            return []
    is_kept = any(
        user.opcode != "fptrunc" and not _is_arithmetic(user) for each in operations for user in each.users
    )
    return sorted(operations, key=lambda each: each.index) if widens and not is_kept else []


def _is_arithmetic(instruction: Instruction) -> bool:
    is_operator = instruction.opcode in FLOAT_OPERATORS or instruction.opcode == "fneg"
    return is_operator or is_call_to(instruction, "llvm.fmuladd", "llvm.fma", "llvm.sqrt", "llvm.fabs")


def _literals(instruction: Instruction) -> Iterator[Operand]:
    return (each for each in instruction.operands if isinstance(each.value, FloatConstant))
