from collections.abc import Iterator
from functools import cache

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.catalogue.support import Support, support_in, table
from wavelens.analysis.facts import Facts
from wavelens.analysis.kept_code import may_be_constant
from wavelens.ir import traits
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.opcodes import FLOAT_OPERATORS
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.indexes import instructions_with, scalar_types
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax import types
from wavelens.syntax.types import FloatType, Type

_CONVERSIONS_FROM = ("fcmp", "fptosi", "fptoui", "fptrunc")
_CONVERSIONS_TO = ("sitofp", "uitofp", "fpext")
_NATIVE = {types.HALF: "f16", types.FLOAT: "f32", types.DOUBLE: "f64"}
_OCML_NAMES = {"powi": "pown", "frem": "fmod", "maxnum": "fmax", "minnum": "fmin"}
_IN_OCML = frozenset(
    {"acos", "asin", "atan", "atan2", "cos", "cosh", "exp", "exp10", "exp2", "fmod"}
    | {"log", "log10", "log2", "pow", "pown", "sin", "sincos", "sinh", "tan", "tanh"}
)
_SIMPLIFIED_BY_A_CONSTANT = ("llvm.powi", "llvm.ldexp")


@function_check(Severity.WARNING, needs=[traits.GENERIC_INTRINSIC, traits.WIDE_FLOAT, "frem"])
def needs_library_call(facts: Facts) -> Iterator[Finding]:
    """The GPU has no instruction for this operation on this type, and llc has no library to call.

    On a CPU, `llvm.pow.f64` becomes a call to `pow`. AMDGPU links no such library after optimisation, so llc
    stops with "Cannot select". Call ROCm's device library instead, and link `ocml.bc` first. Arithmetic on
    `fp128` has no such way out.

    GPUs: all.

    Not when: llc works the result out, because the operands are constants, or drops it, because nothing
    uses it.

    Example:
        target triple = "amdgcn-amd-amdhsa"
        define double @power(double %x, double %y) {
          %r = call double @llvm.pow.f64(double %x, double %y)
          ret double %r
        }
    """
    for instruction, name, type in _float_operations(facts):
        row = table("operations").get(f"{name} {type}")
        if row is None or not _is_rejected(row, facts) or _may_fold(instruction, name, facts):
            continue
        if is_compiled(instruction, facts):
            where = instruction.callee_span if isinstance(instruction, Call) else instruction
            message = f"AMDGPU cannot lower `{name}` on `{type}`, so llc cannot compile this"
            yield Finding(where, message + _remedy(name, type))


def _float_operations(facts: Facts) -> Iterator[tuple[Instruction, str, Type]]:
    has_wide_values = any(map(_is_wide, facts.get(scalar_types)))
    for calls in facts.function.callees.values():
        name = called_intrinsic(calls[0]) or ""
        # Most operations are lacking only for the wide types, which hardly any function has.
        if name.startswith("llvm.") and (has_wide_values or name in _lacking_for_usual_types()):
            yield from ((call, name, call.operand_types[0].scalar) for call in calls if call.argument_count)
    if not has_wide_values:
        yield from ((each, "frem", each.type.scalar) for each in instructions_with(facts, "frem"))
        return
    for instruction in instructions_with(facts, *sorted(FLOAT_OPERATORS), *_CONVERSIONS_TO):
        if _is_wide(instruction.type):
            yield instruction, instruction.opcode, instruction.type.scalar
    for instruction in instructions_with(facts, *_CONVERSIONS_FROM):
        if _is_wide(type := instruction.operand_types[0]):
            yield instruction, instruction.opcode, type.scalar


@cache
def _lacking_for_usual_types() -> set[str]:
    keys = (key.rpartition(" ") for key in table("operations"))
    return {name for name, _, type in keys if name and not _is_wide(types.simple(type))}


def _is_wide(type: Type) -> bool:
    scalar = type.scalar
    return isinstance(scalar, FloatType) and scalar.bits > 64


def _is_rejected(row: str, facts: Facts) -> bool:
    processor = facts.target.processor
    return (
        support_in(row, processor) is Support.REJECTED if processor else set(row) == {Support.REJECTED.value}
    )


def _may_fold(instruction: Instruction, name: str, facts: Facts) -> bool:
    operands = (each for each in instruction.operands if each.type is not types.METADATA)
    constants = [may_be_constant(each.value, facts) for each in operands]
    # With fast-math flags, llc writes some constant powers as square roots.
    is_root = name == "llvm.pow" and not {"afn", "fast"}.isdisjoint(instruction.flags)
    one_is_enough = is_root or name in _SIMPLIFIED_BY_A_CONSTANT or not isinstance(instruction, Call)
    return any(constants) if one_is_enough else all(constants)


def _remedy(name: str, type: Type) -> str:
    function = name.rpartition(".")[2]
    function = _OCML_NAMES.get(function, function)
    if type in _NATIVE and function in _IN_OCML:
        return f"; call `__ocml_{function}_{_NATIVE[type]}` from ROCm's device library"
    return "; `double` is the widest type that it computes in" if _is_wide(type) else ""
