import builtins
from collections.abc import Iterator

from wavelens.amdgpu.conventions import SHADERS, convention_name
from wavelens.analysis.facts import Facts
from wavelens.ir import traits
from wavelens.ir.data_layout import DataLayout
from wavelens.ir.locating import header_place
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.selection import is_emitted
from wavelens.syntax.types import ArrayType, FloatType, IntType, StructType, Type

_LIMITS = {"scalar": 44, "vector": 136}
_DEEPEST = 16


@function_check(Severity.WARNING, needs=[traits.CONVENTION])
def too_many_shader_registers(facts: Facts) -> Iterator[Finding]:
    """A shader takes or returns more values than its convention has registers for.

    A shader has no stack for the rest. Its `inreg` arguments and integer results get 44 scalar registers, and
    its other arguments and floating-point results get 136 vector registers.

    GPUs: all.

    Not when: the arguments are a pixel shader's vector inputs, of which llc skips the unused ones.

    Example:
        define amdgpu_cs void @wide([48 x i32] inreg %constants) {
          ret void
        }
    """
    function = facts.function
    convention = convention_name(function.calling_convention)
    type = function.prototype.type if convention in SHADERS else None
    if type is None:
        return
    layout = function.scope.data_layout
    taken = dict.fromkeys(_LIMITS, 0)
    for argument in function.arguments:
        kind = "scalar" if "inreg" in argument.attributes else "vector"
        if kind == "scalar" or convention != "amdgpu_ps":
            taken[kind] += _registers(argument.type, layout, object)
    returned = {
        "scalar": _registers(type.result, layout, IntType),
        "vector": _registers(type.result, layout, FloatType),
    }
    for verb, counts in (("takes", taken), ("returns", returned)):
        for kind, count in counts.items():
            if count > _LIMITS[kind] and facts.get(is_emitted):
                message = (
                    f"the shader {verb} {count} {kind} registers, and its convention has {_LIMITS[kind]}"
                )
                yield Finding(header_place(function).name, f"{message}, so llc cannot compile it")


def _registers(type: Type, layout: DataLayout, of: builtins.type, depth: int = 0) -> int:
    """How many registers the parts of one kind fill."""
    if depth > _DEEPEST:
        return 0
    if isinstance(type, StructType):
        return sum(_registers(field, layout, of, depth + 1) for field in type.fields)
    if isinstance(type, ArrayType):
        return type.count * _registers(type.element, layout, of, depth + 1)
    return -(-(layout.size_in_bits(type) or 0) // 32) if isinstance(type.scalar, of) else 0
