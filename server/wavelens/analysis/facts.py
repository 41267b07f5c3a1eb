"""Everything that can be known about one function, each part computed on first use."""

from functools import cached_property
from typing import Any

from wavelens.amdgpu.target import Target
from wavelens.analysis.cycles import Cycles
from wavelens.analysis.dominators import Dominators
from wavelens.analysis.known_bits import KnownBitsAnalysis
from wavelens.analysis.launch import Launch, launch_of
from wavelens.analysis.uniformity import Uniformity
from wavelens.ir.function import Function


class Facts:
    def __init__(self, function: Function, target: Target, llvm_version: int | None = None) -> None:
        self.function = function
        self.target = target
        self.llvm_version = llvm_version
        self.remembered: dict[object, Any] = {}
        """What rules have worked out about the function. Kept here, it goes when the function does."""

    @cached_property
    def dominators(self) -> Dominators:
        return Dominators(self.function)

    @cached_property
    def cycles(self) -> Cycles:
        return Cycles(self.function)

    @cached_property
    def launch(self) -> Launch:
        return launch_of(self.function, self.target)

    @cached_property
    def uniformity(self) -> Uniformity:
        return Uniformity(self)

    @cached_property
    def known_bits(self) -> KnownBitsAnalysis:
        return KnownBitsAnalysis(self.launch)
