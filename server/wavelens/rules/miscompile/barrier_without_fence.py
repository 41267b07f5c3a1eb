from collections.abc import Callable, Iterator

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.amdgpu.features import read_features
from wavelens.analysis.barriers import starts_barrier
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.ir.constants import GlobalAddress
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Value
from wavelens.rules.rule import Finding, Note, Severity, call_check
from wavelens.rules.shared.accesses import pointer_index
from wavelens.rules.shared.pointers import origin_of
from wavelens.rules.shared.selection import is_compiled

_RELEASING = ("release", "acq_rel", "seq_cst")
_MOST_ACCESSES = 32
_BARRIERS = ("s.barrier", "s.barrier.signal", "s.barrier.signal.isfirst")


@call_check(*_BARRIERS, severity=Severity.WARNING)
def barrier_without_fence(call: Call, facts: Facts) -> Finding | None:
    """Waves exchange data across a barrier that has no fence before it.

    `s.barrier` makes waves wait for each other, not for their memory accesses. Up to gfx908, llc put a wait
    before every barrier, so such code worked. On later GPUs a store can still be in flight when another wave
    passes the barrier and reads. Write what `__syncthreads()` is: `fence syncscope("workgroup") release`, the
    barrier, and the same fence with `acquire`.

    GPUs: gfx90a to gfx950 for LDS. gfx10 and later for LDS, and for global memory too unless in CU mode.

    Not when: a wait, inline assembly or a call stands between the store and the barrier, the work-group is
    one wave, or each lane reads back its own store.

    Example:
        ; wavelens: mcpu=gfx1100
        define i32 @exchange(ptr addrspace(3) %mine, ptr addrspace(3) %theirs, i32 %x) {
          store i32 %x, ptr addrspace(3) %mine
          call void @llvm.amdgcn.s.barrier()
          %y = load i32, ptr addrspace(3) %theirs
          ret i32 %y
        }
    """
    spaces = facts.get(_spaces_needing_fences) if starts_barrier(call) else ()
    writes = _accesses(call, ("store", "atomicrmw"), _completes_writes, backwards=True) if spaces else []
    reads = _accesses(call, ("load",), _is_barrier, backwards=False) if writes else []
    pairs = ((write, read, _shared_space(write, read)) for write in writes for read in reads)
    write, read, space = next((each for each in pairs if each[2] in spaces), (call, call, None))
    if space is None or not is_compiled(call, facts):
        return None
    memory = "LDS" if space == AddressSpace.LDS else "global memory"
    message = (
        f"{memory} is written before this barrier and read after it, with no release/acquire fence, so on "
        f'{facts.target.processor} the read may miss the write; put `fence syncscope("workgroup") release` '
        "before the barrier, and the same with `acquire` after it"
    )
    return Finding(call, message, notes=[Note(write.span, "written here"), Note(read.span, "read here")])


def _spaces_needing_fences(facts: Facts) -> tuple[int, ...]:
    target, gpu = facts.target, facts.target.processor
    if gpu is None or not (gpu.major >= 10 or gpu.is_gfx90a_family):
        return ()
    launch = facts.get(launch_of)
    size = launch.required_size
    most_lanes = size[0] * size[1] * size[2] if size else launch.flat_limit
    if most_lanes and most_lanes <= (launch.wave_size or 64):
        return ()
    if "auto-waitcnt" in target.features and read_features(target.features).get(
        "auto-waitcnt-before-barrier"
    ):
        return ()
    # In WGP mode the waves of a work-group can run on two compute units, each with its own cache.
    has_two_caches = gpu.major >= 10 and not target.has("cumode")
    return (AddressSpace.LDS, AddressSpace.GLOBAL) if has_two_caches else (AddressSpace.LDS,)


def _accesses(
    barrier: Call, opcodes: tuple[str, ...], stops: Callable[[Instruction], bool], backwards: bool
) -> list[Instruction]:
    """The nearest accesses on the paths to or from the barrier, as far as an instruction that `stops`."""
    found: list[Instruction] = []
    for instruction in _walk(barrier, stops, backwards):
        if instruction.opcode in opcodes:
            found.append(instruction)
            if len(found) == _MOST_ACCESSES:
                break
    return found


def _walk(start: Instruction, stops: Callable[[Instruction], bool], backwards: bool) -> Iterator[Instruction]:
    pending, seen = [(start.block, start.index - start.block.instructions[0].index)], set()
    for block, at in pending:
        for position in range(at - 1, -1, -1) if backwards else range(at + 1, len(block.instructions)):
            if stops(block.instructions[position]):
                break
            yield block.instructions[position]
        else:
            for other in block.predecessors if backwards else block.successors:
                if other not in seen:
                    seen.add(other)
                    pending.append((other, len(other.instructions) if backwards else -1))


def _is_barrier(instruction: Instruction) -> bool:
    """Assembly or a function may hold one."""
    if not isinstance(instruction, Call):
        return instruction.is_broken
    intrinsic = called_intrinsic(instruction)
    return intrinsic is None or intrinsic in _BARRIERS


def _completes_writes(instruction: Instruction) -> bool:
    if (
        instruction.opcode in ("fence", "store", "atomicrmw", "cmpxchg")
        and instruction.ordering in _RELEASING
    ):
        return not instruction.sync_scope.startswith(("wavefront", "singlethread"))
    return _is_barrier(instruction) or (called_intrinsic(instruction) or "").startswith("s.wait")


def _shared_space(write: Instruction, read: Instruction) -> int | str | None:
    """The address space in which the read may be of another lane's write."""
    written, reading = (each.operands[pointer_index(each)].value for each in (write, read))
    first, second = origin_of(written), origin_of(reading)
    space = address_space_of(first.type)
    if written is reading and _varies_by_lane(written):
        return None
    if first == second:
        return space
    are_two_variables = isinstance(first, GlobalAddress) and isinstance(second, GlobalAddress)
    may_overlap = space == address_space_of(second.type) == AddressSpace.LDS and not are_two_variables
    return space if may_overlap else None


def _varies_by_lane(pointer: Value) -> bool:
    """A fixed address that is written and read back is a broadcast. A computed one may be the lane's own."""
    return isinstance(pointer, Instruction)
