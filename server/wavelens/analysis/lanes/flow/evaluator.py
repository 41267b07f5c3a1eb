"""Works out the terms of a function's values, on demand. Subclasses say what a phi stands for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from wavelens.analysis.cfg.annotated import condition_of
from wavelens.analysis.cfg.cycles import Cycles
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts, Gap
from wavelens.analysis.lanes.flow.parting import sole_way_in
from wavelens.analysis.lanes.flow.slots import Merge, Slots
from wavelens.analysis.lanes.flow.unshared import from_atomics, from_atomics_or_arguments
from wavelens.analysis.lanes.group.layout import Layout
from wavelens.analysis.lanes.instructions.context import Context, Purpose
from wavelens.analysis.lanes.instructions.meaning import Meaning
from wavelens.analysis.lanes.instructions.steps import Step, bits_of, step_of
from wavelens.analysis.lanes.terms.algebra import apply
from wavelens.analysis.lanes.terms.guards import Guards, negated
from wavelens.analysis.lanes.terms.term import Origin, Term, Unknown, term_of, unevaluated, unknown
from wavelens.analysis.uniformity.verdicts import Uniformity
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.ir.values import Value

Answer = TypeVar("Answer")
Node = Local | Merge
"""A store is a node too, and stands for the value that it stores."""
Phi = Instruction | Merge
Input = Node | Term | Value | None
Edge = tuple[Block, Input]

MOST_NODES = 30_000
"""Past this many, what has not been worked out yet is unknown."""
_TOO_MANY_NODES = Gap("what each lane holds in part of it", f"it has over {MOST_NODES:,} values to follow")
_MOST_CASES = 16
_WORK_ITEMS_PER_UNIT = 128


class _Missing(Exception):
    """These nodes must be worked out first. Raising it keeps long chains off Python's stack."""

    def __init__(self, nodes: Sequence[Node]) -> None:
        self.nodes = nodes


class Evaluator(ABC):
    def __init__(self, facts: Facts, context: Context) -> None:
        self.context = context
        self._facts = facts
        self._uniformity = facts.get(Uniformity)
        self._cycles = facts.get(Cycles)
        self._meaning = Meaning(facts, context, self._has_all_lanes)
        self._terms: dict[Node, Term] = {}
        self._guards: dict[Block, Guards] = {}
        self._open: set[Node] = set()
        self._work = 0

    @property
    def is_exhausted(self) -> bool:
        return self._work > MOST_NODES

    def term(self, value: Value | Merge, block: Block | None = None) -> Term:
        """As the lanes that run the block hold it, or by default at its definition."""
        if isinstance(value, Local | Merge):
            return self._answer(partial(self._read, value, block))
        return self._meaning.pointers.constant(value)

    def operand(self, instruction: Instruction, index: int) -> Term:
        return self._answer(partial(self._operand, instruction, step_of(instruction), index))

    def guards(self, block: Block) -> Guards:
        return self._guards.get(block) or self._answer(partial(self._guards_of, block))

    def has_all_lanes(self, block: Block) -> bool:
        return self._answer(partial(self._has_all_lanes, block))

    def choice(self, branch: Instruction) -> Term:
        """The condition of a `br`. For a `switch`, it is the index of the block that each lane goes to."""
        return self._answer(partial(self._choice, branch))

    def takes_edge(self, branch: Instruction, target: Block) -> Term:
        """True in the lanes that the branch sends to the target."""
        choice = self.choice(branch)
        if branch.opcode == "br":
            return choice if target is branch.block.successors[0] else negated(choice)
        return apply("eq", 1, choice, term_of(choice.bits, target.index))

    def name_of(self, node: object) -> str:
        return self._meaning.name_of(node)

    @abstractmethod
    def _phi(self, phi: Phi) -> Term: ...

    @abstractmethod
    def _after_loop(self, node: Instruction | Merge, block: Block) -> Term:
        """The node, as the lanes hold it in a block outside its loop."""

    @abstractmethod
    def _has_all_lanes(self, block: Block) -> bool: ...

    def _checked(self, instruction: Instruction, term: Term) -> Term:
        """LLVM's verdict is sound, and now and then it knows more."""
        if term.pattern is not None and not self._uniformity.is_divergent(instruction):
            return self._meaning.unknown(Unknown.FIXED, instruction)
        if term.atoms and self._cycles.innermost(instruction.block) in self._uniformity.assumed_cycles:
            # Lanes may be in different passes through an irreducible cycle at the same time.
            return self._doubtful(instruction, term.bits)
        return term

    def _answer(self, query: Callable[[], Answer]) -> Answer:
        return self._completed(query)

    def _completed(self, query: Callable[[], Answer]) -> Answer:
        while True:
            try:
                return query()
            except _Missing as missing:
                self._work_out(list(missing.nodes))

    def _work_out(self, pending: list[Node]) -> None:
        terms, opened = self._terms, self._open
        while pending:
            node = pending[-1]
            if node not in terms:
                opened.add(node)
                try:
                    terms[node] = self._compute(node)
                except _Missing as missing:
                    pending += missing.nodes
                    continue
                opened.discard(node)
                self._work += 1
                if self.context.allowance:
                    self.context.allowance.spend(self._cost_of(node, terms[node]))
            pending.pop()

    def _cost_of(self, node: Node, term: Term) -> int:
        is_for_each_item = term.column and isinstance(node, Instruction) and step_of(node).is_arithmetic
        return 1 + work_for_each_item(self.context.layout) if is_for_each_item else 1

    def _require(self, inputs: Sequence[Input], block: Block) -> None:
        """Asks for all the inputs at once, since asking one by one would be quadratic in a wide phi."""
        nodes = (each for each in inputs if isinstance(each, Instruction | Merge) and each not in self._terms)
        missing = [
            each for each in nodes if each not in self._open and not self._leaves_loop(each.block, block)
        ]
        if missing:
            raise _Missing(missing)

    def _compute(self, node: Node) -> Term:
        if self.is_exhausted:
            self._facts.note_gap(_TOO_MANY_NODES)
            return self._doubtful(node, bits_of_node(node))
        if isinstance(node, Merge):
            return self._phi(node)
        if isinstance(node, Argument):
            return self._meaning.of_argument(node)
        assert isinstance(node, Instruction)
        step = step_of(node)
        if step.operation == "store":
            return self._operand(node, step, 0)
        if step.operation != "phi":
            return self._checked(node, self._instruction(node, step))
        is_followed = step.is_integer or self.context.purpose is Purpose.WITNESS
        if not (is_followed or self._uniformity.is_divergent(node)):
            return self._meaning.unknown(Unknown.SHARED, node)
        return self._checked(node, self._phi(node))

    def _instruction(self, instruction: Instruction, step: Step) -> Term:
        if not step.is_arithmetic:
            if instruction.is_broken or step.bits != bits_of(instruction.type):
                return self._doubtful(instruction, bits_of(instruction.type))
            if term := self._meaning.without_operands(instruction, step):
                return term
            is_stack_read = step.operation == "load" and instruction in self._uniformity.seeds.sources
            if is_stack_read and (slots := self._facts.get(Slots)).is_followed(instruction):
                return self._input(slots.read_by(instruction), instruction.block, step.bits)
            self._require(instruction.inputs, instruction.block)
        operands = [self._operand(instruction, step, index) for index in range(len(step.sources))]
        return self._meaning.of(instruction, step, operands)

    def _operand(self, instruction: Instruction, step: Step, index: int, block: Block | None = None) -> Term:
        source: Input | int = step.sources[index]
        if isinstance(source, Term):
            return source
        if isinstance(source, int):
            source = instruction.inputs[source]
        return self._input(source, block or instruction.block, step.source_bits[index])

    def _input(self, source: Input, block: Block, bits: int) -> Term:
        if isinstance(source, Local | Merge):
            term = self._read(source, block)
        elif isinstance(source, Value):
            term = self._meaning.pointers.constant(source)
        else:
            term = source or self._doubtful(block, bits)
        return term if term.bits == bits else self._doubtful(source, bits)

    def _read(self, node: Node, block: Block | None) -> Term:
        if block and isinstance(node, Instruction | Merge) and self._leaves_loop(node.block, block):
            return self._after_loop(node, block)
        if term := self._terms.get(node):
            return term
        if node not in self._open:
            raise _Missing([node])
        # Only invalid or unreachable code defines a value by itself.
        return self._doubtful(node, bits_of_node(node))

    def _leaves_loop(self, home: Block, block: Block) -> bool:
        cycle = None if home is block else self._cycles.innermost(home)
        return cycle is not None and block not in cycle

    def _is_unshared(self, value: Local) -> bool:
        return value in self._facts.get(
            from_atomics_or_arguments if self.context.has_unseen_callers else from_atomics
        )

    def _doubtful(self, node: object, bits: int) -> Term:
        return unknown(Unknown.DOUBTFUL, bits, Origin(self._meaning.name_of(node)))

    def _edges(self, phi: Phi) -> list[Edge]:
        edges: Sequence[tuple[Block | None, Input]]
        if isinstance(phi, Merge):
            edges = phi.incoming
        else:
            sources = (phi.inputs[each] if isinstance(each, int) else each for each in step_of(phi).sources)
            edges = list(zip(phi.targets, sources, strict=False))
        return list(
            {block: value for block, value in edges if block and self._cycles.is_reachable(block)}.items()
        )

    def _choice(self, branch: Instruction) -> Term:
        step, targets = step_of(branch), branch.block.successors
        if branch.opcode == "br" and step.source_bits == (1,) and len(targets) == 2:
            return self._condition(branch, branch.block)
        if branch.opcode != "switch" or len(targets) != len(step.sources):
            return self._doubtful(branch, 1)
        if len(targets) > _MOST_CASES:
            return unevaluated("switch", 32, [self._operand(branch, step, 0)], Origin(self.name_of(branch)))
        choice = term_of(32, targets[0].index)
        for place, target in enumerate(targets[1:], 1):
            choice = apply("select", 32, self._is_case(branch, place), term_of(32, target.index), choice)
        return choice

    def _condition(self, branch: Instruction, block: Block) -> Term:
        holder, is_negated = condition_of(branch)
        test = self._operand(holder, step_of(holder), 0, block)
        return negated(test) if is_negated else test

    def _is_case(self, switch: Instruction, place: int, block: Block | None = None) -> Term:
        step = step_of(switch)
        tested, case = self._operand(switch, step, 0, block), self._operand(switch, step, place)
        return apply("eq", 1, tested, case) if tested.bits == case.bits else self._doubtful(switch, 1)

    def _guards_of(self, start: Block) -> Guards:
        dominators = self._facts.get(Dominators)
        path = []
        block: Block | None = start
        while block and block not in self._guards:
            path.append(block)
            above = dominators.immediate(block)
            # Tests inside a loop spoke of one pass, which is over for the lanes that have left it.
            while above and self._leaves_loop(above, block):
                above = dominators.immediate(above)
            block = above
        guards = self._guards[block] if block else Guards()
        for block in reversed(path):
            way_in = sole_way_in(block, dominators)
            is_parting = way_in and way_in.terminator and self._uniformity.is_divergent(way_in.terminator)
            test = self._completed(partial(self._test_into, block)) if is_parting else None
            self._guards[block] = guards = guards.narrowed(test) if test else guards
        return guards

    def _test_into(self, block: Block) -> Term | None:
        way_in = sole_way_in(block, self._facts.get(Dominators))
        branch = way_in.terminator if way_in else None
        if branch is None or len(targets := branch.block.successors) < 2:
            return None
        step, place = step_of(branch), targets.index(block)
        if branch.opcode == "br" and step.source_bits == (1,):
            test = self._condition(branch, block)
            return negated(test) if place else test
        is_case = branch.opcode == "switch" and place and len(targets) == len(step.sources)
        return self._is_case(branch, place, block) if is_case else None


def work_for_each_item(layout: Layout) -> int:
    """What an operation costs beyond one unit, if it is done for each work-item."""
    return layout.items // _WORK_ITEMS_PER_UNIT


def block_chosen(branch: Instruction, choice: int) -> Block:
    """Where a lane goes, given its value of `Evaluator.choice`."""
    if branch.opcode == "br":
        if_true, if_false = branch.block.successors
        return if_true if choice else if_false
    return branch.function.blocks[choice]


def bits_of_node(node: Node) -> int:
    if isinstance(node, Merge):
        return node.bits
    if isinstance(node, Instruction) and node.opcode == "store":
        return bits_of(node.operand_types[0])
    return bits_of(node.type)
