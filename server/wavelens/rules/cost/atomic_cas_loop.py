from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations
from operator import or_

from wavelens.amdgpu.address_spaces import address_space_of
from wavelens.amdgpu.catalogue.atomics import PROMISES, Circumstance, atomic_key, is_loop
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.catalogue.features import may_add
from wavelens.amdgpu.immediates.decoded import listing
from wavelens.amdgpu.processors import Processor
from wavelens.analysis.facts import Facts
from wavelens.analysis.pointer_origins import origin_of
from wavelens.ir.constants import is_all_zero_bits
from wavelens.ir.instructions import Instruction
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.rules.cost.support.reporting import and_the_rest, runs_optimised
from wavelens.rules.rule import Finding, Severity, function_check
from wavelens.rules.shared.gpu_lists import describe_gpus
from wavelens.rules.shared.indexes import instructions_with

# Easiest to grant first.
_REMEDIES = {
    **{circumstance: f"`!{kind}`" for circumstance, kind in PROMISES.items()},
    Circumstance.WITHIN_DEVICE: '`syncscope("agent")`',
    Circumstance.UNUSED: "its result unused",
}
_OLD_ATTRIBUTE = "amdgpu-unsafe-fp-atomics"
_AT_BEST = ~Circumstance(0)
_WIDER = {
    "i8": ["i32"],
    "i16": ["i32"],
    "half": ["<2 x half>", "float"],
    "bfloat": ["<2 x bfloat>", "float"],
    "<2 x half>": ["float"],
    "<2 x bfloat>": ["float"],
}
_WHOLE_SYSTEM = ("", "one-as")


@function_check(Severity.INFO, needs=["atomicrmw"])
def atomic_cas_loop(facts: Facts) -> Iterator[Finding]:
    """An `atomicrmw` becomes a compare-and-swap loop, in which lanes that share an address retry in turn.

    Either the GPU has no such instruction, or llc may not use it: many do not work on fine-grained or remote
    memory, or flush denormals. The message names the least that would make it one instruction. The fix adds
    that metadata. It is unsafe, because on memory that breaks the promise the update is silently lost.

    GPUs: those that llc 22 knows. The rule needs the GPU to be known.

    Not when: the function is `optnone`, or `llvm-version` is before 22. Those versions went by
    `"amdgpu-unsafe-fp-atomics"` too, which 22 no longer reads from text.

    Before:
        ; wavelens: mcpu=gfx1100
        define void @most(ptr addrspace(1) %p, float %x) {
          %old = atomicrmw fmax ptr addrspace(1) %p, float %x syncscope("agent") monotonic
          ret void
        }

    After:
        ; wavelens: mcpu=gfx1100
        define void @most(ptr addrspace(1) %p, float %x) {
          %old = atomicrmw fmax ptr addrspace(1) %p, float %x syncscope("agent") monotonic, !amdgpu.no.fine.grained.memory !{}
          ret void
        }
    """  # noqa: E501
    gpu = facts.target.processor
    if gpu is None or (facts.llvm_version or PROBED_LLVM) < PROBED_LLVM:
        return
    loops: dict[tuple[str, Circumstance], list[Instruction]] = {}
    for atomic in instructions_with(facts, "atomicrmw"):
        pointer, value = (each.value for each in atomic.operands)
        # The optimiser may see where a flat pointer points, and llc alone does not. Both must be loops.
        key, inferred = (
            atomic_key(atomic.flags[-1], atomic.type, address_space_of(each.type) or 0)
            for each in (pointer, origin_of(pointer))
        )
        circumstances = _circumstances(atomic, facts)
        is_expanded = is_loop(key, circumstances, gpu) and is_loop(inferred, circumstances, gpu)
        # llc writes an integer update that changes nothing as an addition.
        if is_expanded and not is_all_zero_bits(value) and runs_optimised(atomic, facts):
            loops.setdefault((key, circumstances), []).append(atomic)
    if loops and not may_add(facts.target.features, gpu, "atomic"):
        yield from (_finding(*kind, alike, gpu, facts) for kind, alike in loops.items())


def _circumstances(atomic: Instruction, facts: Facts) -> Circumstance:
    strings, attached = facts.function.attributes.strings, atomic.attachments
    mode = strings.get("denormal-fp-math-f32") or strings.get("denormal-fp-math", "")
    holds = {circumstance: kind in attached for circumstance, kind in PROMISES.items()} | {
        Circumstance.WITHIN_DEVICE: atomic.sync_scope not in _WHOLE_SYSTEM,
        Circumstance.FLUSHES: mode in ("preserve-sign", "preserve-sign,preserve-sign"),
        Circumstance.UNUSED: not atomic.users,
    }
    return reduce(or_, filter(holds.__getitem__, holds), Circumstance(0))


def _finding(
    key: str, given: Circumstance, alike: Sequence[Instruction], gpu: Processor, facts: Facts
) -> Finding:
    atomic = alike[0]
    message = f"`{atomic.flags[-1]}` on `{atomic.type}` becomes a compare-and-swap loop on {gpu}"
    message += and_the_rest(alike)
    missing = [each for each in _REMEDIES if each not in given]
    choices = (choice for count in range(1, len(missing) + 1) for choice in combinations(missing, count))
    needed = next((choice for choice in choices if not is_loop(key, reduce(or_, choice, given), gpu)), None)
    if needed:
        message += f"; with {listing([_REMEDIES[each] for each in needed])} it is one instruction"
        if _OLD_ATTRIBUTE in facts.function.attributes.strings:
            message += f'; LLVM 22 ignores `"{_OLD_ATTRIBUTE}"`'
        return Finding(atomic, message, _promise(alike, needed, facts))
    others = describe_gpus(lambda other: not is_loop(key, _AT_BEST, other))
    message += f"; it can be one instruction on {others}" if others else "; no GPU has an instruction for it"
    wider = _WIDER.get(atomic.type.text, ())
    native = (each for each in wider if not is_loop(key.replace(atomic.type.text, each), _AT_BEST, gpu))
    instead = next(native, None)
    return Finding(atomic, f"{message}, but {gpu} has one for `{instead}`" if instead else message)


def _promise(alike: Sequence[Instruction], needed: Sequence[Circumstance], facts: Facts) -> Fix | None:
    if not all(each in PROMISES for each in needed):
        return None
    rewrite = Rewriter(facts)
    for atomic in alike:
        rewrite.redefine(
            atomic, atomic.operation_text + "".join(f", !{PROMISES[each]} !{{}}" for each in needed)
        )
    return rewrite.fix("Add the metadata", unsafe="the memory must keep the promise")
