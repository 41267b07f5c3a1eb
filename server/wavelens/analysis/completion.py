"""When a GPU finishes a wave's memory accesses by a barrier, although no fence asks it to."""

from wavelens.amdgpu.address_spaces import AddressSpace
from wavelens.amdgpu.features import read_features
from wavelens.amdgpu.target import Target
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.ir.instructions import Instruction

RELEASING = ("release", "acq_rel", "seq_cst")


def is_within_wave(sync_scope: str) -> bool:
    """A fence of such a scope waits for nothing."""
    return sync_scope.startswith(("wavefront", "singlethread"))


def spaces_needing_fences(target: Target) -> tuple[AddressSpace, ...]:
    """Those in which a store can still be in flight after a bare barrier. Up to gfx908, llc waits there."""
    gpu = target.processor
    if gpu is None or not (gpu.major >= 10 or gpu.is_gfx90a_family):
        return ()
    if read_features(target.features).get("auto-waitcnt-before-barrier"):
        return ()
    # In WGP mode the waves of a work-group can run on two compute units, each with its own cache.
    has_two_caches = gpu.major >= 10 and not target.has("cumode")
    return (AddressSpace.LDS, AddressSpace.GLOBAL) if has_two_caches else (AddressSpace.LDS,)


def is_used_before(load: Instruction, barrier: Instruction, facts: Facts) -> bool:
    """Whether the wave needs the loaded value before it gets to the barrier, and so has waited for it."""
    dominators = facts.get(Dominators)
    for user in load.users:
        if user.block is load.block and user.opcode != "phi":
            is_barrier_between = barrier.block is load.block and load.index < barrier.index < user.index
            if not is_barrier_between:
                return True
        elif user.block is barrier.block:
            if user.index < barrier.index:
                return True
        elif not dominators.dominates(barrier.block, user.block):
            return True
    return False
