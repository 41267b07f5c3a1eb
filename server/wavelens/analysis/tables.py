"""What a kernel keeps in the buffers from which it reads integers, so that a guess can fill them suitably."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.cycles import Cycle, Cycles
from wavelens.analysis.facts import Facts
from wavelens.analysis.pointer_origins import origin_of
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.syntax import types

# A value that is multiplied on its way to a loop's bound counts tiles, not elements, so `mul` is not here.
_KEEPING_SCALE = frozenset(
    {"add", "sub", "and", "sdiv", "udiv", "ashr", "lshr", "sext", "zext", "trunc", "bitcast", "freeze"}
    | {"icmp", "phi", "select", "extractelement", "br"}
    | {"llvm.smax", "llvm.smin", "llvm.umax", "llvm.umin", "readfirstlane"}
)
_MOST_SLOTS = 4


class Table(NamedTuple):
    entry_bytes: int
    bounds_a_loop: bool
    """Whether it holds lengths or offsets, as the `cu_seqlens` of a batch of sequences does."""


WORDS = Table(4, bounds_a_loop=False)


def tables_of(facts: Facts) -> dict[int, Table]:
    """By the argument's position. Any other buffer may as well hold small 32-bit numbers."""
    bounding = _feeding_loop_bounds(facts)
    tables: dict[int, Table] = {}
    for load in facts.function.instructions:
        if (argument := _loaded_from(load)) and isinstance(load.type.scalar, types.IntType):
            old = tables.get(argument.index, WORDS)
            table = Table(8 if _is_wide(load) else old.entry_bytes, old.bounds_a_loop or load in bounding)
            tables[argument.index] = table
    return tables


def exits_of(loop: Cycle) -> Iterator[Instruction]:
    """The branches of its own blocks that may leave it."""
    for block in loop.own_blocks:
        if block.terminator and not all(each in loop for each in block.successors):
            yield block.terminator


def stored_values(load: Instruction) -> list[Local | None]:
    """What is stored through the very same pointer, which is how unoptimised code keeps its variables."""
    pointer = load.local_operand(0) if load.opcode == "load" else None
    stores = (each for each in pointer.users if each.opcode == "store") if pointer else ()
    return [each.local_operand(0) for each in stores if each.local_operand(1) is pointer]


def _feeding_loop_bounds(facts: Facts) -> set[Instruction]:
    pending = [exit for loop in facts.get(Cycles) for exit in exits_of(loop)]
    found = set(pending)
    for user in pending:
        keeps_scale = (called_intrinsic(user) or user.opcode) in _KEEPING_SCALE
        for source in user.inputs if keeps_scale else stored_values(user):
            if isinstance(source, Instruction) and source not in found:
                found.add(source)
                pending.append(source)
    return found


def _loaded_from(load: Instruction) -> Argument | None:
    if load.opcode != "load" and called_intrinsic(load) != "raw.ptr.buffer.load":
        return None
    origin = origin_of(load.operands[0].value) if load.operands else None
    if isinstance(origin, Instruction) and called_intrinsic(origin) == "make.buffer.rsrc" and origin.operands:
        origin = origin_of(origin.operands[0].value)
    for _ in range(_MOST_SLOTS):
        held = stored_values(origin) if isinstance(origin, Instruction) else []
        if len(held) != 1 or held[0] is None:
            break
        origin = origin_of(held[0])
    return origin if isinstance(origin, Argument) else None


def _is_wide(load: Instruction) -> bool:
    """A buffer load gives words, which are then cast."""
    casts = (user for user in load.users if user.opcode == "bitcast")
    return any(each.type.scalar is types.I64 for each in (load, *casts))
