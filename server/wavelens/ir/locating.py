"""Where the parts of a header, a global or an instruction are written, for findings and fixes to point at."""

from collections.abc import Iterator

from wavelens.ir.function import Function
from wavelens.ir.instructions import Call, Instruction
from wavelens.ir.scope import Scope
from wavelens.ir.symbols import GlobalVariable, Prototype
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Kind
from wavelens.syntax.outline import Outline
from wavelens.syntax.statement import Statement
from wavelens.text.span import SegmentSpan


class Place:
    """One statement, at its line in the segment."""

    __slots__ = ("_line", "_statement")

    def __init__(self, line: int, statement: Statement) -> None:
        self._line = line
        self._statement = statement

    @property
    def name(self) -> SegmentSpan:
        """Of the name that it defines."""
        node = self._statement.node
        return self._statement.span(node.name or node, self._line)

    @property
    def initializer(self) -> SegmentSpan:
        return self._statement.span(self._statement.node.operands[0].value, self._line)

    @property
    def before_attributes(self) -> SegmentSpan:
        """The empty stretch of a header where a function attribute can go first."""
        node = self._statement.node
        earlier = (each for each in node.trailing if each.word.endswith(("unnamed_addr", "addrspace")))
        *_, last = node.argument_list or node, *earlier
        end = self._statement.offset(last.end)
        return self._statement.span_between(end, end, self._line)

    def parameter(self, index: int) -> SegmentSpan:
        return self._statement.span(self._statement.node.parameters[index], self._line)

    def parameters_with_several_attributes(self) -> list[int]:
        return [
            index for index, each in enumerate(self._statement.node.parameters) if len(each.attributes) > 1
        ]

    def word(self, word: str) -> SegmentSpan | None:
        """Of a calling convention or attribute such as `noinline`. None if it comes from a group."""
        node = self._statement.node
        found = (each for each in (*node.leading, *node.trailing) if each.word == word)
        return next((self._statement.span(each, self._line) for each in found), None)


def header_place(function: Function) -> Place:
    return Place(*function.source.header)


def prototypes_in(outline: Outline, scope: Scope) -> Iterator[tuple[Prototype, Place]]:
    """The functions that a segment defines or declares, but for those that do not parse."""
    for line, statement in outline.top_level:
        if statement.shape.kind in (Kind.DEFINE, Kind.DECLARE) and not statement.problem:
            yield Prototype(statement, scope), Place(line, statement)


def variables_in(outline: Outline, scope: Scope) -> Iterator[tuple[GlobalVariable, Place]]:
    for line, statement in outline.top_level:
        if statement.shape.kind is Kind.VARIABLE and not statement.problem:
            yield GlobalVariable(statement, scope), Place(line, statement)


def metadata_holding(text: str, outline: Outline) -> Iterator[tuple[str, Place]]:
    """The metadata of a segment whose definition holds `text`, each by its reference, such as `!7`."""
    for line, statement in outline.top_level:
        if text in statement.text and statement.shape.kind is Kind.METADATA and not statement.problem:
            yield f"!{statement.name}", Place(line, statement)


def sync_scope_span(instruction: Instruction) -> SegmentSpan:
    """Of the string with its quotes."""
    node = instruction.statement.node.sync_scope
    return instruction.span_of(node) if node else instruction.span


def convention_of(call: Call) -> str:
    """The calling convention that the call itself states; `ccc` if none."""
    if not call.flags:
        return "ccc"
    return Prototype(call.statement, call.function.scope).calling_convention


def globals_named(function: Function) -> dict[str, list[Instruction]]:
    """Each global that the body names, other than as a callee, with the instructions that do so."""
    found: dict[str, list[Instruction]] = {}
    for instruction in [each for each in function.instructions if each.statement.shape.global_holes]:
        statement = instruction.statement
        for hole in statement.shape.global_holes:
            found.setdefault(canonical(statement.holes[hole]), []).append(instruction)
    return found


def instructions_holding(text: str, function: Function) -> list[Instruction]:
    """A quick first sieve for something rare, such as `addrspacecast`. A comment may hold the text too."""
    return [each for each in function.instructions if text in each.statement.text]


def definitions_with(text: str, scope: Scope) -> list[Prototype]:
    """The module's defined functions that have `text` in their header or in one of its attribute groups."""
    holders = scope.statements_with(text)
    groups = [f"#{each.name}" for each in holders if each.shape.kind is Kind.ATTRIBUTE_GROUP]
    headers = holders.union(*map(scope.statements_with, groups))
    found = (
        Prototype(each, scope) for each in headers if each.shape.kind is Kind.DEFINE and not each.problem
    )
    return sorted(found, key=lambda prototype: prototype.name)
