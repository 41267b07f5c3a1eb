"""Writes out the barriers, fences and waits with which a second run showed a race gone."""

from collections.abc import Sequence

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.ir.constants import IntConstant
from wavelens.ir.instructions import Instruction
from wavelens.machine.checkers.faults import Cure
from wavelens.machine.events import Counter
from wavelens.rewrite.plan import Fix
from wavelens.rewrite.rewriter import Rewriter
from wavelens.syntax import types

RELEASE = 'fence syncscope("workgroup") release'
_ACQUIRE = 'fence syncscope("workgroup") acquire'
_WAITS = {Counter.ASYNC: "s.wait.asynccnt", Counter.TENSOR: "s.wait.tensorcnt"}


def fix_for(cures: Sequence[Cure], facts: Facts) -> Fix | None:
    if not cures or (any(cure.adds_barrier for cure in cures) and _has_convergence_tokens(facts)):
        return None
    rewrite = Rewriter(facts)
    for cure in cures:
        if cure.waits_for:
            _insert_wait(rewrite, cure.before, cure.waits_for)
        if cure.adds_barrier:
            rewrite.insert_void(cure.before, RELEASE)
            rewrite.insert_void_call(cure.before, "s.barrier")
            rewrite.insert_void(cure.before, _ACQUIRE)
        elif cure.fences:
            _insert_fences_around(rewrite, cure.before)
    return rewrite.fix(_title(cures), unsafe="checked on one launch only")


def _has_convergence_tokens(facts: Facts) -> bool:
    """A new barrier would need one too, and only the front end knows which."""
    names = (call.callee_name or "" for call in facts.function.calls)
    return any(name.startswith("llvm.experimental.convergence.") for name in names)


def _insert_wait(rewrite: Rewriter, before: Instruction, counter: Counter) -> None:
    if counter not in _WAITS:
        rewrite.insert_void_call(before, "asyncmark")
    rewrite.insert_void_call(before, _WAITS.get(counter, "wait.asyncmark"), [IntConstant(types.I16, 0)])


def _insert_fences_around(rewrite: Rewriter, barrier: Instruction) -> None:
    rewrite.insert_void(barrier, RELEASE)
    rest = [each for each in barrier.block.instructions if each.index > barrier.index]
    if (called_intrinsic(barrier) or "").startswith("s.barrier.signal"):
        waits = (place for place, each in enumerate(rest) if called_intrinsic(each) == "s.barrier.wait")
        rest = rest[next(waits, -1) + 1 :]
    if rest and rest[0].opcode != "fence":
        rewrite.insert_void(rest[0], _ACQUIRE)


def _title(cures: Sequence[Cure]) -> str:
    counts = {
        ("a wait", "waits"): sum(1 for cure in cures if cure.waits_for),
        ("a barrier", "barriers"): sum(1 for cure in cures if cure.adds_barrier),
        ("the fences", "pairs of fences"): sum(1 for cure in cures if cure.fences and not cure.adds_barrier),
    }
    parts = (one if count == 1 else f"{count} {many}" for (one, many), count in counts.items() if count)
    return f"Insert {' and '.join(parts)}"
