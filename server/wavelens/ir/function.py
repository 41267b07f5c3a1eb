"""A function's blocks and values, linked. Built afresh from its statements whenever one changes."""

from bisect import bisect_right
from collections.abc import Callable, Generator, Iterator
from functools import cached_property
from operator import attrgetter

from wavelens.ir.instructions import Argument, Call, Instruction, Local
from wavelens.ir.scope import Scope
from wavelens.ir.sites import LOCAL_ROLES, Reference, Site
from wavelens.ir.symbols import Prototype
from wavelens.ir.values import Value
from wavelens.syntax import types
from wavelens.syntax.names import canonical, number_in, spellings_of
from wavelens.syntax.nodes import Kind
from wavelens.syntax.outline import FunctionSource
from wavelens.syntax.splitter import Placed
from wavelens.text.span import SegmentSpan

_STATEMENTS_PER_STEP = 2000
_INDEX = attrgetter("index")


class Block:
    __slots__ = ("function", "index", "instructions", "label", "name", "predecessors", "successors")

    def __init__(self, function: "Function", name: str, label: Site | None, index: int) -> None:
        self.function = function
        self.name = name
        """As LLVM names it, without the `%`."""
        self.label = label
        """None if the block is numbered implicitly."""
        self.index = index
        self.instructions: list[Instruction] = []
        self.successors: list[Block] = []
        """One entry per edge, so a block may appear twice. The same goes for predecessors."""
        self.predecessors: list[Block] = []

    def __repr__(self) -> str:
        return f"%{self.name}"

    @property
    def terminator(self) -> Instruction | None:
        """The last instruction, if it is a terminator or is broken and so may be one."""
        last = self.instructions[-1] if self.instructions else None
        return last if last and (last.is_terminator or last.is_broken) else None

    @property
    def span(self) -> SegmentSpan:
        """Of its label, or else of its first instruction."""
        return self.instructions[0].span if self.label is None else self.label.name_span

    @property
    def start(self) -> SegmentSpan:
        """Of its first statement, which may be a label, a debug record or an instruction."""
        function = self.function
        if self.label or not self.index:
            return (self.label or Site(*function.source.body[0])).span
        body, above = function.source.body, function.blocks[self.index - 1].instructions[-1].site
        return Site(*body[bisect_right(body, above.position, key=lambda each: Site(*each).position)]).span


class Function:
    def __init__(self, source: FunctionSource, scope: Scope) -> None:
        for _ in self._build(source, scope):
            pass

    @classmethod
    def in_steps(cls, source: FunctionSource, scope: Scope) -> Generator[None, None, "Function"]:
        """Yields now and then in a long function, so that the next keystroke need not wait for all of it."""
        function = cls.__new__(cls)
        yield from function._build(source, scope)
        return function

    def _build(self, source: FunctionSource, scope: Scope) -> Iterator[None]:
        self.source = source
        self.scope = scope
        self.header = source.header[1]
        self.prototype = Prototype(self.header, scope)
        self.name = self.header.name or ""
        self.attributes = self.prototype.attributes
        self.calling_convention = self.prototype.calling_convention
        """`amdgpu_kernel`, `fastcc`, `cc 91` and so on; `ccc` if none is written."""
        self.arguments: list[Argument] = []
        self.blocks: list[Block] = []
        self.instructions: list[Instruction] = []
        self.calls: list[Call] = []
        self.callees: dict[str, list[Call]] = {}
        """The same calls by name. Indirect ones and inline assembly are under the empty name."""
        self.broken: list[Instruction] = []
        self.with_odd_inputs: dict[Instruction, None] = {}
        """Those that use a value which is undefined, or was not defined with the very same type."""
        self.debug_calls: list[Call] = []
        """Those with a local value inside a metadata argument."""
        self.annotations: list[Placed] = []
        """Debug records and use-list orders."""
        self.values: dict[str, Local] = {}
        self.blocks_by_name: dict[str, Block] = {}
        self.redefinitions: list[Local | Block] = []
        """Those whose name an earlier value or block has. Uses resolve to the earlier one."""
        self.misnumbered: list[tuple[Local | Block, int]] = []
        """Those whose number is too low, each with the lowest that it may have."""
        self.has_untyped_values = bool(self.header.problem)
        self._next_number = 0
        self._read_arguments()
        block = None
        forward_users: list[Instruction] = []
        for start in range(0, len(source.body), _STATEMENTS_PER_STEP):
            if start:
                yield
            block = self._read_statements(
                source.body[start : start + _STATEMENTS_PER_STEP], block, forward_users
            )
        self.locals: list[Local] = [*self.arguments, *self.instructions]
        self.forward_users = forward_users
        """Those, mostly phis, that use a name which is not defined above them."""
        if forward_users:
            self._link_forward_uses(forward_users)
        self._link_blocks()

    def calls_to(self, is_wanted: Callable[[str], object]) -> list[Call]:
        """In source order. It tests each name once, since a kernel has thousands of calls to a few."""
        found = [call for name, calls in self.callees.items() if is_wanted(name) for call in calls]
        found.sort(key=_INDEX)
        return found

    @property
    def is_well_formed(self) -> bool:
        """Whether all of it parses."""
        return not (self.broken or self.header.problem) and self.source.close is not None

    @property
    def is_closed(self) -> bool:
        """Whether it has its closing brace."""
        return self.source.close is not None

    @property
    def header_site(self) -> Site:
        return Site(*self.source.header)

    @cached_property
    def orders_uses(self) -> bool:
        return any(statement.shape.kind is Kind.USE_LIST_ORDER for _, statement in self.annotations)

    @property
    def span(self) -> SegmentSpan:
        """From `define` to the closing brace."""
        return self.source.span

    def metadata(self, kind: str) -> list[Value] | None:
        return self.scope.metadata(self.header, kind)

    @cached_property
    def references(self) -> dict[str, list[Reference]]:
        """Every written use of each value and block, debug uses included. For fixes and navigation."""
        found: dict[str, list[Reference]] = {}
        for line, statement in self.source.body:
            for mention in statement.node.mentions:
                if mention.role in LOCAL_ROLES:
                    found.setdefault(statement.name_of(mention), []).append(
                        Reference(line, statement, mention)
                    )
        return found

    def references_to(self, name: str) -> list[Reference]:
        """The same for one name. It reads only the statements whose text may hold that name."""
        if "references" in self.__dict__:
            return self.references.get(name, [])
        plain, may_use = name.strip('"').partition("\\")[0], spellings_of(f"%{name}").search
        sites = [
            Site(line, statement)
            for line, statement in self.source.body
            if (plain in statement.text or "\\" in statement.text) and may_use(statement.text)
        ]
        return [use for site in sites for use in site.references(*LOCAL_ROLES) if use.name == name]

    def named(self) -> Iterator[Local | Block]:
        """Arguments, blocks and results, in the order in which LLVM numbers them."""
        yield from self.arguments
        for block in self.blocks:
            yield block
            yield from (instruction for instruction in block.instructions if instruction.name)

    def dismantle(self) -> None:
        """Breaks the cycles among its nodes, which frees them several times faster than Python's collector.

        Neither the function nor any of its nodes may be used afterwards.
        """
        for instruction in self.instructions:
            instruction.unlink()
        for argument in self.arguments:
            argument.users.clear()
        for block in self.blocks:
            block.instructions.clear()
        self.__dict__.clear()

    def _read_arguments(self) -> None:
        header = self.header
        for node, hole in zip(header.node.parameters, header.shape.parameter_holes, strict=True):
            name = canonical(header.holes[hole]) if node.name else str(self._next_number)
            self._add_argument(Argument(self, node, name, len(self.arguments)))
        if header.problem:
            for name in dict.fromkeys(header.reads):
                self._add_argument(Argument(self, None, name, len(self.arguments)))

    def _add_argument(self, argument: Argument) -> None:
        self.arguments.append(argument)
        self._define(argument)

    def _read_statements(
        self, body: list[Placed], block: Block | None, forward_users: list[Instruction]
    ) -> Block | None:
        """Takes and returns the block that is still open."""
        instructions, values, blocks_by_name = self.instructions, self.values, self.blocks_by_name
        index = len(self.arguments) + len(instructions)
        find = values.get
        instruction_kind, void, unknown = Kind.INSTRUCTION, types.VOID, types.UNKNOWN
        for placed in body:
            line, statement = placed
            shape = statement.shape
            if shape.kind is not instruction_kind and shape.kind is not Kind.BROKEN:
                if shape.kind is Kind.LABEL:
                    block = self._add_block(statement.name, Site(line, statement))
                else:
                    self.annotations.append(placed)
                continue
            if block is None:
                block = self._add_block(None, None)
            if not shape.is_call:
                instruction = Instruction(statement, line, block, index)
            else:
                instruction = call = Call(statement, line, block, index)
                self.calls.append(call)
                self.callees.setdefault(statement.callee_name or "", []).append(call)
                if shape.debug_mentions:
                    self.debug_calls.append(call)
            index += 1
            instructions.append(instruction)
            block.instructions.append(instruction)
            if shape.type is unknown:
                self._inspect_untyped(instruction)
            # Linking while the statement is in the processor's cache is faster than a second pass.
            instruction.inputs = inputs = tuple(map(find, statement.reads))
            if None in inputs:
                forward_users.append(instruction)
            else:
                read_types, place = shape.read_types, 0
                for value in inputs:
                    assert value is not None
                    value.users.append(instruction)
                    if value.type is not read_types[place]:
                        self.with_odd_inputs[instruction] = None
                    place += 1  # noqa: SIM113 - `enumerate` is measurably slower here.
            name = statement.name
            if name is not None:
                # The usual cases of `_define`, inline: this loop is most of the cost of a keystroke.
                number = statement.number
                if name in values or name in blocks_by_name or 0 <= number < self._next_number:
                    self._define(instruction)
                else:
                    values[name] = instruction
                    if number >= 0:
                        self._next_number = number + 1
            elif shape.type is not void and shape.opcode:
                instruction.name = str(self._next_number)
                self._define(instruction)
            if shape.is_terminator:
                block = None
        return block

    def _inspect_untyped(self, instruction: Instruction) -> None:
        node = instruction.statement.node
        if instruction.is_broken:
            self.broken.append(instruction)
        elif node.indices:
            member = node.operands[0].type
            for index in node.indices:
                member = types.member(self.scope.resolve(member), index)
            instruction.type = member
        self.has_untyped_values |= instruction.type is types.UNKNOWN

    def _add_block(self, name: str | None, label: Site | None) -> Block:
        block = Block(self, name or str(self._next_number), label, len(self.blocks))
        self.blocks.append(block)
        if self._claim(block, block.name):
            self.blocks_by_name[block.name] = block
        return block

    def _define(self, value: Local) -> None:
        name = value.name or ""
        if self._claim(value, name):
            self.values[name] = value

    def _claim(self, owner: Local | Block, name: str) -> bool:
        is_free = name not in self.values and name not in self.blocks_by_name
        if not is_free:
            self.redefinitions.append(owner)
        elif (number := number_in(name)) >= 0:
            if number < self._next_number:
                self.misnumbered.append((owner, self._next_number))
            else:
                self._next_number = number + 1
        return is_free

    def _link_forward_uses(self, users: list[Instruction]) -> None:
        """For those, mostly phis, that use a name which was not yet defined when they were read."""
        used: set[Local] = set()
        for user in users:
            user.inputs = tuple(map(self.values.get, user.statement.reads))
            for value, type in zip(user.inputs, user.statement.shape.read_types, strict=True):
                if value is not None:
                    value.users.append(user)
                    used.add(value)
                if value is None or value.type is not type:
                    self.with_odd_inputs[user] = None
        for value in used:
            value.users.sort(key=_INDEX)
        self.with_odd_inputs = dict.fromkeys(sorted(self.with_odd_inputs, key=_INDEX))

    def _link_blocks(self) -> None:
        for block in self.blocks:
            if terminator := block.terminator:
                statement = terminator.statement
                for name in statement.reads if terminator.is_broken else statement.blocks:
                    if successor := self.blocks_by_name.get(name):
                        block.successors.append(successor)
                        successor.predecessors.append(block)
