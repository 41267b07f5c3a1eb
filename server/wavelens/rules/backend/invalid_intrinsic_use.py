from collections.abc import Callable

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.conventions import CHAINS, SHADERS, convention_name
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Argument, Call, Operand
from wavelens.ir.values import Unresolved
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.syntax.types import IntType

_MAY_JUMP = CHAINS | (SHADERS - {"amdgpu_ps"})
_FOR_SCALAR_LOADS = (
    AddressSpace.FLAT,
    AddressSpace.GLOBAL,
    AddressSpace.CONSTANT,
    AddressSpace.CONSTANT_32BIT,
)
_LARGEST_IMMEDIATES = {"llvm.is.fpclass": {1: 1023}, "llvm.prefetch": {1: 1, 2: 3, 3: 1}}


@call_check(
    *("init.exec.from.input", "set.inactive.chain.arg", "cs.chain", "call.whole.wave", "s.prefetch.data"),
    *("cooperative.atomic.*", "@llvm.bswap*", "@llvm.is.fpclass*", "@llvm.prefetch*"),
    severity=Severity.ERROR,
)
def invalid_intrinsic_use(call: Call, facts: Facts) -> Finding | None:
    """A call fits its intrinsic's signature, but breaks a rule that LLVM's verifier has for it.

    | Intrinsic | Rule |
    |---|---|
    | `init.exec.from.input` | It takes an `inreg` argument of the function |
    | `set.inactive.chain.arg` | In a chain function, and with an argument of it that is not `inreg` |
    | `cs.chain` | In a shader or chain function, before `unreachable`. Only the SGPR values are `inreg` |
    | `call.whole.wave` | It calls an `amdgpu_gfx_whole_wave` function by name, with fitting arguments |
    | `s.prefetch.data`, `cooperative.atomic.*` | The pointer is to memory that the instruction reaches |
    | `llvm.bswap`, `llvm.is.fpclass`, `llvm.prefetch` | The width or the immediate is in range |

    GPUs: all.

    Not when: the call has the wrong number of arguments, which is `wrong-signature`.

    Example:
        define amdgpu_ps void @start(i32 %counts) {
          call void @llvm.amdgcn.init.exec.from.input(i32 %counts, i32 0)
          ret void
        }
    """
    name = called_intrinsic(call) or ""
    least_arguments, check = _CHECKS.get(name.partition(".atomic.")[0], (0, _immediates))
    is_readable = not any(isinstance(each.value, Unresolved) for each in call.arguments)
    if call.argument_count < least_arguments or not is_readable or call.function.prototype.is_broken:
        return None
    return check(call)


def _is_argument(operand: Operand, inreg: bool) -> bool:
    return isinstance(operand.value, Argument) and ("inreg" in operand.value.attributes) == inreg


def _exec_from_input(call: Call) -> Finding | None:
    if _is_argument(call.arguments[0], inreg=True):
        return None
    return Finding(call.arguments[0], "`init.exec.from.input` takes an `inreg` argument of this function")


def _inactive_chain_argument(call: Call) -> Finding | None:
    if convention_name(call.function.calling_convention) not in CHAINS:
        return Finding(call.callee_span, "only an `amdgpu_cs_chain` function can call this")
    if _is_argument(call.arguments[1], inreg=False):
        return None
    return Finding(call.arguments[1], "the inactive lanes take an argument of this function, without `inreg`")


def _chain(call: Call) -> Finding | None:
    _, _, scalars, vectors, *_ = call.arguments
    if (convention := convention_name(call.function.calling_convention)) not in _MAY_JUMP:
        return Finding(call.callee_span, f"a function with `{convention}` cannot jump to a chain")
    # A declaration may carry the attribute for the call.
    if "inreg" not in scalars.attributes and not (
        call.prototype and "inreg" in call.prototype.parameter_attributes(2)
    ):
        return Finding(scalars.typed_span, "the SGPR values of `cs.chain` need `inreg`")
    if "inreg" in vectors.attributes:
        return Finding(vectors.typed_span, "the VGPR values of `cs.chain` cannot have `inreg`")
    instructions = call.block.instructions
    for following in instructions[instructions.index(call) + 1 :][:1]:
        is_marker = isinstance(following, Call) and called_intrinsic(following) == "unreachable"
        if not (following.opcode == "unreachable" or following.is_broken or is_marker):
            return Finding(call.callee_span, "`cs.chain` does not return, so `unreachable` must follow it")
    return None


def _whole_wave(call: Call) -> Finding | None:
    callee, *arguments = call.arguments
    if callee.text[0] != "@":
        return Finding(callee, "`call.whole.wave` takes a function by its name")
    prototype = call.function.scope.prototype(callee.text[1:])
    if prototype is None or prototype.type is None:
        return None
    if convention_name(prototype.calling_convention) != "amdgpu_gfx_whole_wave":
        return Finding(callee, f"`{callee.text}` is not an `amdgpu_gfx_whole_wave` function")
    parameters = prototype.type.parameters[1:]
    if len(parameters) != len(arguments):
        return Finding(
            callee, f"`{callee.text}` takes {len(parameters)} after its mask, not {len(arguments)}"
        )
    for index, (type, argument) in enumerate(zip(parameters, arguments, strict=True), 1):
        is_inreg = "inreg" in prototype.parameter_attributes(index)
        is_alike = type is argument.type or "%" in f"{type}{argument.type}"
        if not is_alike or is_inreg != ("inreg" in argument.attributes):
            wanted = f"{type} inreg" if is_inreg else type.text
            return Finding(argument.typed_span, f"`{callee.text}` takes `{wanted}` here")
    return None


def _scalar_prefetch(call: Call) -> Finding | None:
    space = address_space_of(call.arguments[0].type)
    if space in tuple(AddressSpace) and space not in _FOR_SCALAR_LOADS:
        return Finding(call.arguments[0].typed_span, "`s.prefetch.data` takes global or constant memory")
    return None


def _cooperative_atomic(call: Call) -> Finding | None:
    if address_space_of(call.arguments[0].type) in (None, AddressSpace.FLAT, AddressSpace.GLOBAL):
        return None
    return Finding(call.arguments[0].typed_span, "a cooperative atomic takes a flat or global pointer")


def _byte_swap(call: Call) -> Finding | None:
    scalar = call.type.scalar
    if isinstance(scalar, IntType) and scalar.bits % 16:
        return Finding(call.callee_span, f"`llvm.bswap` needs an even number of bytes, not `{scalar}`")
    return None


def _immediates(call: Call) -> Finding | None:
    largest = _LARGEST_IMMEDIATES.get(called_intrinsic(call) or "", {})
    for index, argument in enumerate(call.arguments):
        value = argument.value
        if isinstance(value, IntConstant) and value.value > largest.get(index, value.value):
            return Finding(argument, f"this argument must be 0 to {largest[index]}, not {value.signed}")
    return None


# Each with the number of arguments that it reads.
_CHECKS: dict[str, tuple[int, Callable[[Call], Finding | None]]] = {
    "init.exec.from.input": (1, _exec_from_input),
    "set.inactive.chain.arg": (2, _inactive_chain_argument),
    "cs.chain": (4, _chain),
    "call.whole.wave": (1, _whole_wave),
    "s.prefetch.data": (1, _scalar_prefetch),
    "cooperative": (1, _cooperative_atomic),
    "llvm.bswap": (1, _byte_swap),
}
