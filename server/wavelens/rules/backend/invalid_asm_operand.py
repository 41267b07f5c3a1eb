import re
from collections.abc import Iterator

from wavelens.amdgpu.asm_operands import (
    constant_fault,
    lane_mask_operands,
    named_register_fault,
    register_kind,
    registers_named,
    type_fault,
)
from wavelens.amdgpu.conventions import ENTRY_POINTS
from wavelens.amdgpu.limits import scalar_register_count
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call, Operand
from wavelens.ir.values import InlineAsm
from wavelens.rules.backend.support.constraints import Constraint, read_constraints, result_types
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax.types import IntType, Type

# Other targets' letters, as left over in ported code: NVPTX's and x86's.
_FOREIGN_LETTERS = frozenset("lfdhxwqbc")
_OPERAND_NUMBER = re.compile(r"\$\$|\$\{?(\d{1,9})")
_MOST_SCALARS = 106


@call_check("asm", severity=Severity.WARNING)
def invalid_asm_operand(call: Call, facts: Facts) -> Finding | None:
    """No register or constant fits a constraint of this inline assembly.

    A scalar register pair starts at an even number, and a longer tuple at a multiple of 4. gfx90a and later
    data-centre GPUs align vector tuples too, and only they and gfx908 have `a` registers. A named tuple must
    be as wide as its value, and no register holds `i8` or `<3 x half>`. A carry or the result of a
    comparison has one bit for each lane, so its type must follow the wave size.

    GPUs: all.

    Not when: the constraint has alternatives, or llc drops the assembly first. A shortage of registers is
    left to `asm-exceeds-registers`.

    Example:
        define amdgpu_kernel void @jump(i64 %to) {
          call void asm sideeffect "s_setpc_b64 $0", "{s[3:4]}"(i64 %to)
          ret void
        }
    """
    asm = call.inline_asm
    assert asm
    for operand, fault in _faults(call, asm, facts):
        is_kept = "sideeffect" in asm.flags or call.users
        if is_kept and is_compiled(call, facts):
            return Finding(operand or call.callee_span, f"llc cannot compile this assembly: {fault}")
    return None


def _faults(call: Call, asm: InlineAsm, facts: Facts) -> Iterator[tuple[Operand | None, str]]:
    constraints = read_constraints(asm.constraints)
    outputs = [each for each in constraints if each.is_result]
    inputs = [each for each in constraints if each.is_argument]
    results = result_types(facts.function.scope.resolve(call.type), len(outputs))
    if len(results) != len(outputs) or len(inputs) != call.argument_count:
        return
    for constraint, type in zip(outputs, results, strict=True):
        if fault := _register_fault(constraint, type, facts):
            yield None, fault
    for constraint, operand in zip(inputs, call.arguments, strict=True):
        value = operand.value
        fault = constant_fault(constraint.code, value.signed) if isinstance(value, IntConstant) else None
        if fault := fault or _register_fault(constraint, operand.type, facts):
            yield operand, fault
    for constraint in constraints:
        if constraint.is_clobber and (fault := _clobber_fault(constraint, facts)):
            yield None, fault
    written = [*zip(outputs, results, strict=True), *zip(inputs, call.operand_types, strict=False)]
    if not any(each.is_indirect for each in constraints):
        yield from ((None, fault) for fault in _lane_mask_faults(asm, written, facts))
    numbers = [int(each) for each in _OPERAND_NUMBER.findall(asm.template) if each]
    if numbers and max(numbers) >= len(constraints):
        yield (
            None,
            f"`${max(numbers)}` names no operand; there are {len(outputs) + len(inputs)}, counted from `$0`",
        )


def _lane_mask_faults(asm: InlineAsm, operands: list[tuple[Constraint, Type]], facts: Facts) -> Iterator[str]:
    widths = {"vcc": 64, "vcc_lo": 32} | {
        f"${number}": type.bits
        for number, (constraint, type) in enumerate(operands)
        if constraint.code == "s" and isinstance(type, IntType) and type.bits in (32, 64)
    }
    for mnemonic, operand in lane_mask_operands(asm.template):
        wave_size = facts.get(launch_of).wave_size
        if wave_size and widths.get(operand, wave_size) != wave_size:
            wanted = "one scalar register" if wave_size == 32 else "a pair of scalar registers"
            yield (
                f"`{operand}` has {widths[operand]} bits, and in a wave of {wave_size} the lane mask of "
                f"`{mnemonic}` is {wanted}"
            )


def _register_fault(constraint: Constraint, type: Type, facts: Facts) -> str | None:
    code, gpu = constraint.code, facts.target.processor
    if code in _FOREIGN_LETTERS:
        return f"AMDGPU has no `{code}` constraint; use `v` for a vector register or `s` for a scalar one"
    kind = None if constraint.is_indirect else register_kind(code)
    if kind == "a" and facts.target.has("mai-insts") is False:
        return f"{gpu} has no accumulation registers for `{code}`; use `v`"
    if code == "a" and gpu and gpu.is_gfx90a_family and _has_no_accumulators(facts):
        return 'the function\'s `"amdgpu-agpr-alloc"="0"` leaves no register for `a`'
    if kind is None:
        return None
    return named_register_fault(code, type, gpu) if code.startswith("{") else type_fault(type)


def _has_no_accumulators(facts: Facts) -> bool:
    return facts.function.attributes.strings.get("amdgpu-agpr-alloc") in ("0", "0,0")


def _clobber_fault(constraint: Constraint, facts: Facts) -> str | None:
    """llc passes over a clobber that names no register, but counts one that only other GPUs have."""
    gpu, code = facts.target.processor, constraint.code
    if gpu is None or register_kind(code) != "s" or facts.function.calling_convention not in ENTRY_POINTS:
        return None
    is_counted = scalar_register_count(gpu) < registers_named(code).stop <= _MOST_SCALARS
    return named_register_fault(code, None, gpu) if is_counted else None
