"""Rewrites a call to a removed intrinsic as its successor."""

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import Intrinsic, lookup, mangle, matching_signature
from wavelens.amdgpu.intrinsics import PREFIX
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant, is_all_zero_bits
from wavelens.ir.instructions import Call
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter, Source, typed
from wavelens.rules.target.support.lacks import would_be_lacking
from wavelens.syntax import types

_ORDERINGS = {2: "monotonic", 4: "acquire", 5: "release", 6: "acq_rel"}
_GLC, _SLC = 1, 2


def successor_of(call: Call, intrinsic: Intrinsic) -> str:
    """What this call should become. The old buffer calls used no index when it was a constant zero."""
    assert intrinsic.removal
    base, arguments = intrinsic.base, call.arguments
    index = -len(_cache_bits(base)) - 2
    has_raw_form = base.startswith("buffer.") and lookup(f"raw.{base}") and len(arguments) >= -index
    if has_raw_form and is_all_zero_bits(arguments[index].value):
        return f"{PREFIX}raw.{base}"
    return intrinsic.removal.successor


def successor_fix(call: Call, facts: Facts) -> Fix | None:
    intrinsic = lookup(intrinsic_of(call) or "")
    arguments = [each.type for each in call.arguments]
    if not (intrinsic and intrinsic.removal and call.opcode == "call"):
        return None
    if not matching_signature(intrinsic.base, call.type, arguments):
        return None
    successor = successor_of(call, intrinsic)
    if successor.startswith("atomicrmw"):
        return _as_atomic(call, successor, facts)
    if intrinsic.base.startswith("buffer.") and lookup(f"raw.{intrinsic.base}"):
        return _as_buffer_access(call, successor.removeprefix(PREFIX), facts)
    if not intrinsic.removal.keeps_arguments:
        return None
    rewrite = Rewriter(facts)
    suffix = ".".join(mangle(each) or "" for each in arguments)
    rewrite.change_call(call, f"{successor}.{suffix}")
    return rewrite.fix(f"Call {successor}")


def _as_atomic(call: Call, operation: str, facts: Facts) -> Fix | None:
    pointer, value, *rest = call.arguments
    # The old bfloat forms pass integers, which the instruction does not take.
    if (" f" in operation) != isinstance(value.type.scalar, types.FloatType) or value.type is not call.type:
        return None
    ordering, is_volatile = "seq_cst", False
    if rest:
        number = rest[0].value
        ordering = _ORDERINGS.get(number.value, ordering) if isinstance(number, IntConstant) else ordering
        is_volatile = not is_all_zero_bits(rest[-1].value)
    operator = "volatile " * is_volatile + operation.removeprefix("atomicrmw ")
    rewrite = Rewriter(facts)
    rewrite.redefine(
        call, f'atomicrmw {operator} {typed(pointer)}, {typed(value)} syncscope("agent") {ordering}'
    )
    return rewrite.fix(f"Replace with {operation}", unsafe="without memory metadata it may become a loop")


def _as_buffer_access(call: Call, successor: str, facts: Facts) -> Fix | None:
    """The old calls end in an index, an offset, and one or two cache bits."""
    arguments = call.arguments
    bits = _cache_bits(successor)
    *leading, index, offset = arguments[: -len(bits)]
    flags = [each.value for each in arguments[-len(bits) :]]
    if not all(isinstance(each, IntConstant) for each in flags):
        return None
    policy = sum(bit for bit, flag in zip(bits, flags, strict=True) if not is_all_zero_bits(flag))
    address = [offset] if successor.startswith("raw.") else [index, offset]
    passed: list[Source] = [*leading, *address, IntConstant(types.I32, 0), IntConstant(types.I32, policy)]
    if would_be_lacking(successor, call.type, [each.type for each in passed], facts):
        return None
    rewrite = Rewriter(facts)
    rewrite.change_call(call, successor, passed)
    return rewrite.fix(f"Call {successor}", unsafe="the cache bits mean other things on newer GPUs")


def _cache_bits(base: str) -> tuple[int, ...]:
    return (_SLC,) if ".atomic." in base else (_GLC, _SLC)
