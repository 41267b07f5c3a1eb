from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Call
from wavelens.rules.backend.support.constraints import read_constraints
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.syntax import types
from wavelens.syntax.types import StructType


@call_check("asm", severity=Severity.ERROR)
def asm_constraint_mismatch(call: Call, facts: Facts) -> Finding | None:
    """The constraints of inline assembly do not match its call.

    There is one `=` constraint for each result, then one constraint for each argument, then the clobbers.
    Two or more results come back as a struct. C's `+v` is written as an output and an input tied to it by
    number: `"=v,0"`. An indirect operand has an `elementtype`. LLVM rejects anything else, or llc
    crashes on it.

    GPUs: all.

    Not when: the result has a named type that the module does not define.

    Example:
        define i32 @twice(i32 %x) {
          %r = call i32 asm "v_add_u32 $0, $1, $2", "=v,v,v"(i32 %x)
          ret i32 %r
        }
    """
    message = _fault(call, facts)
    return Finding(call.callee_span, message) if message else None


def _fault(call: Call, facts: Facts) -> str | None:
    assert call.inline_asm
    constraints = read_constraints(call.inline_asm.constraints)
    result = facts.function.scope.resolve(call.type)
    outputs = sum(each.is_result for each in constraints)
    inputs = sum(each.is_argument for each in constraints)
    ranks = [(each.is_clobber, not each.is_output) for each in constraints if not each.is_label]
    if ranks != sorted(ranks) and not any(each.is_indirect for each in constraints):
        return "the constraints must list outputs first, then inputs, then clobbers"
    if result is types.UNKNOWN:
        return None
    fields = len(result.fields) if isinstance(result, StructType) else None
    if outputs == 0 and result is not types.VOID:
        is_c_style = any(each.code.startswith("+") for each in constraints)
        hint = '; C\'s `"+v"` is `"=v,0"` here' if is_c_style else ""
        return f"the constraints have no output, but the call returns `{call.type}`{hint}"
    if outputs == 1 and result is types.VOID:
        return "the constraints have an output, but the call returns `void`"
    if outputs == 1 and fields is not None:
        return "the constraints have one output, so the call cannot return a struct"
    if outputs > 1 and fields != outputs:
        return f"the constraints have {outputs} outputs, so the call must return a struct of {outputs} fields"
    if inputs != call.argument_count:
        plural = "s" * (inputs != 1)
        return f"the constraints have {inputs} input{plural}, but the call passes {call.argument_count}"
    taken = (each for each in constraints if each.is_argument)
    for number, (constraint, argument) in enumerate(zip(taken, call.arguments, strict=True), 1):
        is_opaque = argument.type.text.startswith("ptr")
        if constraint.is_indirect and is_opaque and "elementtype" not in argument.attributes:
            return f"argument {number} is indirect, so it needs an `elementtype(...)`"
    return None
