from collections.abc import Iterator

from wavelens.amdgpu.calls import intrinsic_of
from wavelens.amdgpu.catalogue import parameters_of
from wavelens.amdgpu.immediates.descriptor import is_of_other_family, usual_flags
from wavelens.analysis.facts import Facts
from wavelens.analysis.values.vector_elements import element_of, is_short_vector
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Call
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.rule import Finding, Severity, call_check
from wavelens.rules.shared.selection import is_compiled
from wavelens.syntax import types

_FLAGS_WORD = 3


@call_check("make.buffer.rsrc", "raw.buffer.*", severity=Severity.WARNING)
def foreign_descriptor_flags(call: Call, facts: Facts) -> Iterator[Finding]:
    """A buffer descriptor has the flags of another family of GPUs, with which loads give zero.

    The fourth word of a descriptor changed with gfx10. The usual values for gfx9, 0x20000 and 0x27000, leave
    bits 28 and 29 clear. On later GPUs that selects a range check against the stride, so with a stride of 0
    every load gives zero and every store is dropped. gfx11's usual 0x31004000 has no data format on gfx9,
    which marks the buffer as invalid. Hover over the flags to see what they mean on your GPU.

    GPUs: gfx6 to gfx1201.

    Not when: the stride is not a constant 0, the flags are not constant, or they have no format at all.

    Before:
        ; wavelens: mcpu=gfx1100
        define ptr addrspace(8) @view(ptr %p) {
          %view = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p0(ptr %p, i16 0, i64 64, i32 131072)
          ret ptr addrspace(8) %view
        }

    After:
        ; wavelens: mcpu=gfx1100
        define ptr addrspace(8) @view(ptr %p) {
          %view = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p0(ptr %p, i16 0, i64 64, i32 822099968)
          ret ptr addrspace(8) %view
        }
    """  # noqa: E501
    processor, is_maker = facts.target.processor, intrinsic_of(call) == "make.buffer.rsrc"
    flags = _flags_of_plain_buffer(call) if is_maker else _flags_in_vector(call)
    if not (processor and flags and is_of_other_family(flags.value, processor) and is_compiled(call, facts)):
        return
    if not is_maker and facts.get(_first_accesses)[flags.value] is not call:
        return
    usual = usual_flags(processor)
    meant_for, effect = (
        ("gfx10 and later", "have no data format")
        if processor.major < 10
        else ("gfx9", "check each offset against a stride of 0")
    )
    message = (
        f"the descriptor flags 0x{flags.value:X} are for {meant_for}; on {processor} they {effect}, so loads "
        f"give zero and stores are dropped; use 0x{usual:X}"
    )
    fix = None
    if is_maker:
        rewrite = Rewriter(facts)
        rewrite.set_operand(call.arguments[-1], IntConstant(types.I32, usual))
        fix = rewrite.fix(f"Use the flags 0x{usual:X}", unsafe="the buffer's accesses start to take effect")
    yield Finding(call, message, fix)


def _flags_of_plain_buffer(maker: Call) -> IntConstant | None:
    match [each.value for each in maker.arguments]:
        case [_, IntConstant(0), _, IntConstant() as flags] if flags.type is types.I32:
            return flags
    return None


def _flags_in_vector(access: Call) -> IntConstant | None:
    """Of a descriptor that is built by hand, as a `<4 x i32>`."""
    parameters = parameters_of(intrinsic_of(access) or "", access.argument_count)
    for parameter, argument in zip(parameters, access.arguments, strict=False):
        if parameter.name == "rsrc" and is_short_vector(argument.type) and argument.type.count > _FLAGS_WORD:
            flags = element_of(argument.value, _FLAGS_WORD)
            return flags if isinstance(flags, IntConstant) else None
    return None


def _first_accesses(facts: Facts) -> dict[int, Call]:
    """For each word of flags, the first access with it. One constant is one finding, however often used."""
    first: dict[int, Call] = {}
    for call in facts.function.calls:
        if (intrinsic_of(call) or "").startswith("raw.buffer.") and (flags := _flags_in_vector(call)):
            first.setdefault(flags.value, call)
    return first
