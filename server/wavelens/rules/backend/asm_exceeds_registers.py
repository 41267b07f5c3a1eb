from wavelens.amdgpu.asm_operands import register_count, register_kind, registers_named
from wavelens.amdgpu.limits import VECTOR_REGISTERS, vector_register_budget
from wavelens.analysis.facts import Facts
from wavelens.analysis.static_lds import lds_reached
from wavelens.ir.instructions import Call, Local
from wavelens.rules.backend.support.constraints import read_constraints, result_types
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.selection import is_compiled


@call_check("asm", severity=Severity.WARNING)
def asm_exceeds_registers(call: Call, facts: Facts) -> Finding | None:
    """Inline assembly needs more vector registers at once than its function may have.

    llc can spill other values, but all the inputs of one statement are in registers together, and so are all
    its outputs, beside those that it clobbers. `"amdgpu-num-vgpr"` and `"amdgpu-waves-per-eu"` lower the
    number that there are.

    GPUs: all. The rule needs the GPU to be known.

    Not when: only alignment, reserved registers or the work-group's size leave too few. In a function that
    uses LDS, the two attributes do not count, since llc may set them aside.

    Example:
        ; wavelens: mcpu=gfx1100
        define amdgpu_kernel void @block(<32 x i32> %x) "amdgpu-num-vgpr"="24" {
          call void asm sideeffect "; $0", "v"(<32 x i32> %x)
          ret void
        }
    """
    gpu, asm = facts.target.processor, call.inline_asm
    if gpu is None or asm is None or not ("sideeffect" in asm.flags or call.users):
        return None
    constraints = read_constraints(asm.constraints)
    outputs = [each.code for each in constraints if each.is_result]
    inputs = [each.code for each in constraints if each.is_argument]
    results = zip(outputs, result_types(facts.function.scope.resolve(call.type), len(outputs)), strict=False)
    passed = {operand.value for code, operand in zip(inputs, call.arguments, strict=False) if code == "v"}
    needed = max(
        sum(register_count(type) for code, type in results if code == "v"),
        sum(register_count(value.type) for value in passed if isinstance(value, Local)),
    )
    requests = facts.function.attributes.strings
    budget = vector_register_budget(gpu, requests)
    # llc drops a request for more waves or fewer registers if the LDS does not let that many waves run.
    if budget < VECTOR_REGISTERS and ("amdgpu-lds-size" in requests or any(lds_reached(facts))):
        budget = VECTOR_REGISTERS
    clobbers = [
        registers_named(each.code)
        for each in constraints
        if each.is_clobber and register_kind(each.code) == "v"
    ]
    left = (
        sum(not any(number in each for each in clobbers) for number in range(budget)) if clobbers else budget
    )
    if needed <= left or not is_compiled(call, facts):
        return None
    has = (
        f"its clobbers leave {left} of the function's {budget}"
        if clobbers
        else f"the function has at most {budget}"
    )
    plural = "s" * (needed > 1)
    return Finding(
        call.callee_span,
        f"this assembly needs {needed} vector register{plural}, and {has}, so llc cannot compile it",
    )
