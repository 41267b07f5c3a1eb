"""Follows a lane's number through integer arithmetic, to see where it drops out.

`id / 64`, `id < 256` and the like are divergent to LLVM, but in the usual launch, whose rows are whole
waves, all lanes agree on them. This only ever holds a warning back, so it assumes that launch: a uniform
variable that is added to an id, or divides one, is taken for a multiple of the wave size.
"""

from wavelens.amdgpu.calls import intrinsic_of, is_generic_call_to
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.analysis.values.bits import KnownBits
from wavelens.analysis.values.known_bits import KnownBitsAnalysis
from wavelens.ir.instructions import Instruction, Local
from wavelens.ir.values import Value
from wavelens.syntax.types import IntType

ANY_BITS = -1

_KEEPS_BITS = frozenset({"zext", "sext", "trunc", "freeze", "phi", "urem", "srem"})
_CALLS_THAT_KEEP_BITS = ("umin", "smin", "umax", "smax", "expect")
_MAX_BITS = 64


class LaneBits:
    def __init__(self, facts: Facts) -> None:
        self._known = facts.get(KnownBitsAnalysis)
        launch = facts.get(launch_of).at_best()
        self.lane_mask = (1 << launch.lane_bits) - 1
        size = launch.required_size
        has_whole_rows = size is None or launch.aligns_waves or not size[0] & self.lane_mask
        numbers = ("mbcnt.lo", "mbcnt.hi", "workitem.id.x") if has_whole_rows else ("mbcnt.lo", "mbcnt.hi")
        pending: list[Local] = [call for call in facts.function.calls if intrinsic_of(call) in numbers]
        self.varying: dict[Value, int] = dict.fromkeys(pending, self.lane_mask)
        """The bits that can differ within a wave, for the values that are computed from a lane's number."""
        self._roots = set(pending)
        while pending:
            for user in dict.fromkeys(pending.pop().users):
                if self._update(user):
                    pending.append(user)

    def _update(self, instruction: Instruction) -> bool:
        """Whether its users need another look."""
        before = self.varying.get(instruction, 0)
        if before == ANY_BITS or instruction in self._roots:
            return False
        type = instruction.type
        if not isinstance(type, IntType) or type.bits > _MAX_BITS:
            self.varying[instruction] = ANY_BITS
            return False
        bits = self._transfer(instruction)
        if bits != ANY_BITS:
            known = self._bits_of(instruction)
            bits &= known.mask & ~known.known
        self.varying[instruction] = before | bits
        return before | bits != before

    def _bits_of(self, value: Value) -> KnownBits:
        return self._known.of(value) or KnownBits(_MAX_BITS)

    def _transfer(self, instruction: Instruction) -> int:
        opcode = instruction.opcode
        union = 0
        for value in instruction.inputs:
            union |= self.varying.get(value, 0) if value else 0
        if opcode in _KEEPS_BITS or is_generic_call_to(instruction, *_CALLS_THAT_KEEP_BITS):
            return union
        values = [operand.value for operand in instruction.operands]
        if opcode == "select":
            return ANY_BITS if self.varying.get(values[0]) else union
        if len(values) != 2 or opcode == "call":
            return ANY_BITS
        left, right = values
        if opcode == "icmp":
            return self._compare(instruction.predicate, left, right)
        return self._binary(opcode, left, right)

    def _binary(self, opcode: str, left: Value, right: Value) -> int:
        first, second = self.varying.get(left, 0), self.varying.get(right, 0)
        if opcode in ("and", "or"):
            return first | second
        if ANY_BITS in (first, second):
            return ANY_BITS
        if first and second:
            # As in `id - lane`.
            return 0 if first == second and opcode in ("sub", "xor") else first | second
        bits, constant = first | second, self._bits_of(right if first else left).constant
        step = 1 << bits.bit_length()
        match opcode:
            case "xor":
                return bits
            case "add" | "sub":
                return ANY_BITS if constant and constant % step else bits
            case "mul" if constant and constant.bit_count() == 1:
                return bits * constant
            case "shl" if first and constant is not None:
                return bits << min(constant, _MAX_BITS)
            case "lshr" | "ashr" if first:
                return 0 if constant is None else bits >> min(constant, _MAX_BITS)
            case "udiv" | "sdiv" if first and not (constant and constant % step):
                return 0
        return ANY_BITS

    def _compare(self, predicate: str, left: Value, right: Value) -> int:
        """An ordering is uniform if its threshold falls between two waves."""
        first, second = self.varying.get(left, 0), self.varying.get(right, 0)
        if predicate in ("eq", "ne") or (first and second) or ANY_BITS in (first, second):
            return 1
        limit = self._bits_of(right if first else left)
        low = (1 << (first | second).bit_length()) - 1
        starts_a_wave = (predicate[1:] in ("lt", "ge")) == bool(first)
        return int((limit.zeros if starts_a_wave else limit.ones) & low != low)
