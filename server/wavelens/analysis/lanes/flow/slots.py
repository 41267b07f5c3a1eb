"""Finds the store that each load of a stack slot reads, as promoting the slot to a register would.

Without optimisation every variable is an `alloca`. One is followed if its address is used only to load and
store, directly or through casts and constant offsets. Each field that is accessed is then a slot of its own.
"""

from bisect import bisect_left
from functools import cached_property
from operator import attrgetter

from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts, structural
from wavelens.ir.addresses import constant_offset
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction
from wavelens.ir.values import Value

_INDEX = attrgetter("index")
_HARMLESS_CALLS = ("llvm.lifetime.", "llvm.dbg.")


class Merge:
    """The phi that a slot would have at the top of a block."""

    def __init__(self, slot: "_Slot", block: Block) -> None:
        self.slot = slot
        self.block = block
        self.bits = slot.bits

    @property
    def incoming(self) -> list[tuple[Block, "Content"]]:
        return [(each, self.slot.at_end_of(each)) for each in dict.fromkeys(self.block.predecessors)]


Content = Instruction | Merge | None
"""A store, a merge, or None if nothing has been stored."""


class _Slot:
    def __init__(self, slots: "Slots", name: str, bits: int, stores: list[Instruction]) -> None:
        self._slots = slots
        self.name = name
        self.bits = bits
        self._stores: dict[Block, list[Instruction]] = {}
        for store in sorted(stores, key=_INDEX):
            self._stores.setdefault(store.block, []).append(store)
        self._at_start: dict[Block, Content] = {}

    def read_by(self, load: Instruction) -> Content:
        stores = self._stores.get(load.block, [])
        earlier = bisect_left(stores, load.index, key=_INDEX)
        return stores[earlier - 1] if earlier else self._at_start_of(load.block)

    def at_end_of(self, block: Block) -> Content:
        return self._stores[block][-1] if block in self._stores else self._at_start_of(block)

    def _at_start_of(self, start: Block) -> Content:
        """A block without a merge sees what its immediate dominator left."""
        passed = []
        block = start
        while block not in self._at_start:
            above = self._slots.dominators.immediate(block)
            if block in self._merging:
                self._at_start[block] = Merge(self, block)
            elif above is None or above in self._stores:
                self._at_start[block] = self._stores[above][-1] if above else None
            else:
                passed.append(block)
                block = above
        self._at_start |= dict.fromkeys(passed, self._at_start[block])
        return self._at_start[start]

    @cached_property
    def _merging(self) -> set[Block]:
        """The iterated dominance frontier of the stores."""
        found: set[Block] = set()
        pending = list(self._stores)
        for block in pending:
            fresh = self._slots.frontiers.get(block, set()) - found
            found |= fresh
            pending += fresh
        return found


@structural
class Slots:
    def __init__(self, facts: Facts) -> None:
        self._function = facts.function
        self._data_layout = facts.function.scope.data_layout
        self.dominators = facts.get(Dominators)
        self._of_load: dict[Instruction, _Slot] = {}
        self.stores: set[Instruction] = set()
        """Those to a slot that is followed."""
        for instruction in facts.function.instructions:
            if instruction.opcode == "alloca":
                self._add_fields(instruction)

    def is_followed(self, load: Instruction) -> bool:
        return load in self._of_load

    def read_by(self, load: Instruction) -> Content:
        return self._of_load[load].read_by(load)

    def source_of(self, value: Value) -> Value:
        """The value itself, or the one that was stored if it has only been through slots."""
        seen = set()
        while isinstance(value, Instruction) and self.is_followed(value) and value not in seen:
            seen.add(value)
            if isinstance(store := self.read_by(value), Instruction):
                value = store.operands[0].value
        return value

    @cached_property
    def frontiers(self) -> dict[Block, set[Block]]:
        """For each block, those where its dominance ends."""
        frontiers: dict[Block, set[Block]] = {}
        for block in self._function.blocks:
            top = self.dominators.immediate(block)
            for predecessor in filter(self.dominators.is_reachable, block.predecessors):
                runner: Block | None = predecessor
                while runner and runner is not top and block not in frontiers.setdefault(runner, set()):
                    frontiers[runner].add(block)
                    runner = self.dominators.immediate(runner)
        return frontiers

    def _add_fields(self, alloca: Instruction) -> None:
        fields = self._fields_of(alloca) or {}
        extents = sorted(fields)
        reached = 0
        for place, (offset, bits) in enumerate(extents):
            end = offset + (bits + 7) // 8
            overlaps = (place > 0 and offset < reached) or any(
                start < end for start, _ in extents[place + 1 : place + 2]
            )
            reached = max(reached, end)
            if not overlaps:
                accesses = fields[offset, bits]
                stores = [each for each in accesses if each.opcode == "store"]
                slot = _Slot(self, alloca.text, bits, stores)
                self.stores.update(stores)
                self._of_load |= {each: slot for each in accesses if each.opcode == "load"}

    def _fields_of(self, alloca: Instruction) -> dict[tuple[int, int], list[Instruction]] | None:
        """The accesses, by offset and width in bits. None if anything else may reach the memory."""
        fields: dict[tuple[int, int], list[Instruction]] = {}
        pointers = {alloca: 0}
        pending = [alloca]
        for pointer in pending:
            for user in pointer.users:
                if user.opcode == "load" or (user.opcode == "store" and user.local_operand(0) is not pointer):
                    bits = self._data_layout.size_in_bits(user.type if user.name else user.operand_types[0])
                    if not bits:
                        return None
                    fields.setdefault((pointers[pointer], bits), []).append(user)
                elif user.opcode in ("addrspacecast", "bitcast", "getelementptr") and user not in pointers:
                    step = constant_offset(user, self._data_layout) if user.opcode == "getelementptr" else 0
                    if step is None:
                        return None
                    pointers[user] = pointers[pointer] + step
                    pending.append(user)
                elif not (called_intrinsic(user) or "").startswith(_HARMLESS_CALLS):
                    return None
        return fields
