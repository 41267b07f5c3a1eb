"""What an instruction's fast-math flags allow."""

from wavelens.ir.instructions import Instruction

FAST_MATH_FLAGS = frozenset({"fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"})
_IMPLIED_BY_FAST = FAST_MATH_FLAGS - {"fast"}


def flags_of(instruction: Instruction) -> frozenset[str]:
    """The instruction's fast-math flags, with `fast` spelled out as the seven that it stands for."""
    flags = instruction.flags
    return _IMPLIED_BY_FAST if "fast" in flags else _IMPLIED_BY_FAST.intersection(flags)
