"""What the checks on globals need to know."""

from wavelens.amdgpu.target import is_amdgpu_triple
from wavelens.rules.rule import SegmentFacts


def is_amdgpu_module(facts: SegmentFacts) -> bool:
    """A file that names no target may as well be for a CPU, where address spaces mean other things."""
    return facts.target.processor is not None or is_amdgpu_triple(facts.target.triple or "")
