"""Follows a pointer through the steps and casts that keep it within one object."""

from collections.abc import Iterator

from wavelens.ir.instructions import Instruction


def uses_of_derived(
    origin: Instruction, through: tuple[str, ...]
) -> Iterator[tuple[Instruction, Instruction]]:
    """Each pointer that these opcodes derive from `origin`, and `origin` itself, with each of its users."""
    seen, pending = {origin}, [origin]
    for pointer in pending:
        for user in dict.fromkeys(pointer.users):
            yield pointer, user
            if user.opcode in through and user not in seen:
                seen.add(user)
                pending.append(user)
