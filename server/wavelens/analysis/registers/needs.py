"""Whether anything that is computed from a value has to be in scalar registers.

This tells a fix whether it may move the value to a vector register. The search follows the users that the
scalar unit would compute, until it meets one of the operands in `scalar_uses`.
"""

from enum import IntEnum

from wavelens.amdgpu.address_spaces import AddressSpace, address_space_of
from wavelens.amdgpu.calls import called_intrinsic
from wavelens.analysis.facts import Facts
from wavelens.analysis.registers.inlining import may_be_inlined, stays_a_call
from wavelens.analysis.registers.scalar_uses import FAT_POINTER_SPACES, Otherwise, scalar_uses
from wavelens.analysis.registers.selection import selection_of
from wavelens.analysis.registers.units import Unit
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.instructions import Call, Instruction, Local

_MAX_FOLLOWED = 256


class Need(IntEnum):
    NONE = 0
    POSSIBLE = 1
    """The value goes where it cannot be followed: into a variable, or into code that may be inlined."""
    CERTAIN = 2


def scalar_need(value: Local, facts: Facts) -> Need:
    return facts.get(_Needs).of(value)


class _Needs:
    def __init__(self, facts: Facts) -> None:
        self._facts = facts
        self._needless: set[Local] = set()

    def of(self, value: Local) -> Need:
        need, reached = Need.NONE, [value]
        seen = {value}
        for each in reached:
            if len(reached) > _MAX_FOLLOWED:
                return Need.POSSIBLE
            for user in dict.fromkeys(each.users):
                need = max(need, self._need_of(user, each))
                if need is Need.CERTAIN:
                    return need
                if user not in seen and user not in self._needless and self._follows(user):
                    seen.add(user)
                    reached.append(user)
        if need is Need.NONE:
            self._needless |= seen
        return need

    def _need_of(self, user: Instruction, value: Local) -> Need:
        harmless = (Otherwise.READS_ONE_LANE, Otherwise.FAILS_IF_DIVERGENT)
        if any(
            use.value is value and use.otherwise not in harmless for use in scalar_uses(user, self._facts)
        ):
            return Need.CERTAIN
        if isinstance(user, Call):
            escapes = not (called_intrinsic(user) or user.inline_asm or stays_a_call(user))
        elif user.opcode == "store":
            space = address_space_of(user.operand_types[1])
            escapes = user.local_operand(0) is value and space in (AddressSpace.PRIVATE, AddressSpace.FLAT)
        else:
            escapes = user.is_broken or (user.opcode == "ret" and may_be_inlined(user.function))
        return Need.POSSIBLE if escapes else Need.NONE

    def _follows(self, user: Instruction) -> bool:
        """Whether the user is in scalar registers only as long as its operands are."""
        # A buffer pointer with a divergent offset still has a uniform descriptor in it.
        is_fat = address_space_of(user.type) in FAT_POINTER_SPACES
        if user.name is None or (self._facts.get(Uniformity).is_divergent(user) and not is_fat):
            return False
        return selection_of(user, self._facts).unit in (Unit.SCALAR, Unit.UNKNOWN)
