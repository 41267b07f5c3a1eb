"""What an instruction's fast-math flags allow."""

from wavelens.ir.instructions import Instruction
from wavelens.rules.rewriting.decorations import FAST_MATH_FLAGS

_IMPLIED_BY_FAST = FAST_MATH_FLAGS - {"fast"}


def flags_of(instruction: Instruction) -> frozenset[str]:
    """With `fast` spelled out."""
    flags = instruction.flags
    return _IMPLIED_BY_FAST if "fast" in flags else _IMPLIED_BY_FAST.intersection(flags)
