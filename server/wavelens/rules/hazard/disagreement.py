"""Where the lanes of a wave really disagree, which is in fewer places than LLVM must assume."""

from dataclasses import replace

from wavelens.amdgpu.calls import is_call_to
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import launch_of
from wavelens.analysis.uniformity.sources import find_seeds
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Block
from wavelens.ir.instructions import Instruction, Local, Operand
from wavelens.ir.values import Value
from wavelens.rules.hazard.lane_bits import LaneBits

_MAX_GUARDS = 32


def disagreement_in(facts: Facts) -> "Disagreement":
    return facts.get(Disagreement)


def is_private_address(value: Local) -> bool:
    """Of a source of divergence. Where such an address differs by lane, the variable's content need not."""
    is_cast = isinstance(value, Instruction) and value.opcode == "addrspacecast"
    return is_cast or is_call_to(value, "addrspacecast.nonnull")


class Disagreement:
    """`facts` are the function's in a launch whose rows are whole waves, unless it requires another."""

    def __init__(self, facts: Facts) -> None:
        self._lane_bits = LaneBits(facts)
        seeds = facts.get(Uniformity).seeds
        settled = [value for value, bits in self._lane_bits.varying.items() if not bits]
        settled += (each for each in seeds.sources if is_private_address(each))
        if facts.get(launch_of).required_size is None:
            settled += (each for each in seeds.sources if is_call_to(each, "workitem.id.y", "workitem.id.z"))
        reasons = {
            each: "is the same across a wave in the usual launch"
            for each in settled
            if isinstance(each, Local)
        }
        sources = {value: source for value, source in seeds.sources.items() if value not in reasons}
        usual = replace(seeds, sources=sources, always_uniform=seeds.always_uniform | reasons)
        self.facts = facts.supposing(find_seeds, usual)

    def differs_at(self, use: Operand) -> bool:
        """Whether the lanes that run its user together can hold different values."""
        return self.facts.get(Uniformity).is_certainly_divergent(use) and not self._is_singled_out(use)

    def parting_branch(self, block: Block) -> Instruction | None:
        """A branch that sends only some lanes of a wave to the block."""
        uniformity = self.facts.get(Uniformity)
        branch = uniformity.controlling_branch(block)
        return branch if branch and uniformity.is_certainly_divergent(branch) else None

    def _is_singled_out(self, use: Operand) -> bool:
        """Whether a test above lets only one lane through, or only lanes that agree on the value."""
        block: Block | None = use.user.block
        for _ in range(_MAX_GUARDS):
            if block is None:
                break
            for value in self._fixed_on_entry(block):
                if value is use.value or self._lane_bits.varying.get(value) == self._lane_bits.lane_mask:
                    return True
            block = self.facts.get(Dominators).immediate(block)
        return False

    def _fixed_on_entry(self, block: Block) -> list[Value]:
        """The values that equal a uniform one in all lanes that enter."""
        branch = block.predecessors[0].terminator if len(block.predecessors) == 1 else None
        if branch is None or branch.opcode != "br" or not branch.inputs:
            return []
        wanted, joiner = ("eq", "and") if branch.targets[0] is block else ("ne", "or")
        tests = [branch.inputs[0]]
        fixed = []
        for test in tests:
            if not isinstance(test, Instruction):
                continue
            if test.opcode == joiner and len(tests) < _MAX_GUARDS:
                tests += test.inputs
            elif test.opcode == "icmp" and test.predicate == wanted:
                pairs = (test.operands, test.operands[::-1])
                fixed += [one.value for one, other in pairs if self.facts.get(Uniformity).is_uniform(other)]
        return fixed
