"""Finds a write before a bare barrier and a read after it, in code that no run of a work-group covers.

A run knows the addresses, and decides wherever it gets to. This is for the rest, such as a callable function.
"""

from collections.abc import Callable, Iterator
from math import prod
from typing import NamedTuple

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.barriers import starts_barrier
from wavelens.analysis.completion import RELEASING, is_within_wave, spaces_needing_fences
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.analysis.pointer_origins import origin_of
from wavelens.ir.constants import GlobalAddress
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.values import Value

ARRIVALS = ("s.barrier", "s.barrier.signal", "s.barrier.signal.isfirst")
_MOST_ACCESSES = 32
_WIDEST_WAVE = 64


class Exchange(NamedTuple):
    write: Instruction
    read: Instruction
    space: AddressSpace


def unfenced_exchanges(facts: Facts) -> dict[Instruction, Exchange]:
    """By barrier."""
    spaces = () if _is_one_wave(facts) else spaces_needing_fences(facts.target)
    found: dict[Instruction, Exchange] = {}
    for call in facts.function.calls if spaces else ():
        if called_intrinsic(call) in ARRIVALS and starts_barrier(call):
            exchange = next((each for each in _exchanges_across(call) if each.space in spaces), None)
            if exchange:
                found[call] = exchange
    return found


def _is_one_wave(facts: Facts) -> bool:
    launch = facts.get(launch_of)
    most_lanes = prod(launch.required_size) if launch.required_size else launch.flat_limit
    return most_lanes is not None and most_lanes <= (launch.wave_size or _WIDEST_WAVE)


def _exchanges_across(barrier: Call) -> Iterator[Exchange]:
    writes = _accesses(barrier, ("store", "atomicrmw"), _completes_writes, backwards=True)
    reads = _accesses(barrier, ("load",), _is_barrier, backwards=False) if writes else []
    for write in writes:
        for read in reads:
            space = _shared_space(write, read)
            # llc waits for a volatile store to global memory at once.
            if space is AddressSpace.LDS or (space is AddressSpace.GLOBAL and "volatile" not in write.flags):
                yield Exchange(write, read, space)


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
    return intrinsic is None or intrinsic in ARRIVALS


def _completes_writes(instruction: Instruction) -> bool:
    if instruction.opcode in ("fence", "store", "atomicrmw", "cmpxchg") and instruction.ordering in RELEASING:
        return not is_within_wave(instruction.sync_scope)
    return _is_barrier(instruction) or (called_intrinsic(instruction) or "").startswith("s.wait")


def _shared_space(write: Instruction, read: Instruction) -> AddressSpace | None:
    """The address space in which the read may be of another lane's write."""
    written, reading = write.operands[1 if write.opcode == "store" else 0].value, read.operands[0].value
    if _may_be_own_address(written, reading):
        return None
    first, second = origin_of(written), origin_of(reading)
    spaces = {address_space_of(first.type), address_space_of(second.type)}
    are_two_variables = (
        first != second and isinstance(first, GlobalAddress) and isinstance(second, GlobalAddress)
    )
    if spaces == {AddressSpace.LDS} and not are_two_variables:
        return AddressSpace.LDS
    return AddressSpace.GLOBAL if first == second and spaces == {AddressSpace.GLOBAL} else None


def _may_be_own_address(written: Value, reading: Value) -> bool:
    """A fixed address that is written and read back is a broadcast. A computed one may be the lane's own."""
    if not (isinstance(written, Instruction) and isinstance(reading, Instruction)):
        return False
    is_computed_again = written.opcode == "getelementptr" and written.operation_text == reading.operation_text
    return written is reading or is_computed_again
