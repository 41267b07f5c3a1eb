"""What could be written at the cursor, kind by kind, each with its rank."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

from wavelens.amdgpu.catalogue import lookup
from wavelens.amdgpu.catalogue.entries import PROBED_LLVM
from wavelens.amdgpu.catalogue.removals import removal_of
from wavelens.amdgpu.intrinsics import PREFIX, base_name, base_names
from wavelens.analysis.cfg.dominators import Dominators
from wavelens.analysis.facts import Facts
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.completion import vocabulary
from wavelens.ide.completion.typing_context import Context, Slot
from wavelens.ide.hover.glossary import ADDRESS_SPACES
from wavelens.ide.markdown import clipped
from wavelens.ide.navigation.symbols import function_named
from wavelens.ir.function import Block
from wavelens.ir.instructions import Argument, Instruction, Local
from wavelens.syntax.names import canonical
from wavelens.syntax.nodes import Kind
from wavelens.syntax.types import UNKNOWN

_LONGEST_DETAIL = 200


class ItemKind(Enum):
    VALUE = auto()
    LABEL = auto()
    FUNCTION = auto()
    GLOBAL = auto()
    TYPE = auto()
    ATTRIBUTES = auto()
    CONSTANT = auto()
    KEYWORD = auto()


class Item(NamedTuple):
    label: str
    kind: ItemKind
    detail: str = ""
    documentation: str = ""
    """Plain text."""
    text: str | None = None
    """What to insert, if that is not the label."""
    is_deprecated: bool = False
    is_exact: bool = False
    """It is what is written already."""


class Candidate(NamedTuple):
    """Cheap to make. Only the few that are shown are described."""

    name: str
    rank: tuple[int, ...]
    describe: Callable[[], Item | None]


_KINDS = {
    Kind.DEFINE: ItemKind.FUNCTION,
    Kind.DECLARE: ItemKind.FUNCTION,
    Kind.TYPE: ItemKind.TYPE,
    Kind.ATTRIBUTE_GROUP: ItemKind.ATTRIBUTES,
}


class Candidates:
    def __init__(self, analyzer: Analyzer, context: Context) -> None:
        segment = analyzer.document.segment_at(context.span.line)
        self._analyzer = analyzer
        self._context = context
        self._module = analyzer.document.module_of(segment)
        self._cursor = context.span.line - segment.start, context.span.column
        self._facts = next((each for each in reversed(analyzer.facts_in(segment)) if self._is_in(each)), None)
        self._target = self._facts.target if self._facts else analyzer.target_of(segment)

    def values(self, type: str | None, with_type: bool = False) -> Iterator[Candidate]:
        """Those that dominate the cursor first, then those of the type, then the nearest."""
        if self._facts is None:
            return
        function, dominates = self._facts.function, self._facts.get(Dominators).dominates
        # Instructions from this index on end after the cursor.
        place = bisect_left(function.instructions, self._cursor, key=lambda each: each.span[2:])
        current = self._instruction(place)
        block, place = current.block if current else self._block(), place + len(function.arguments)
        is_phi = self._context.opcode == "phi"
        for value in function.values.values():
            if value is current and not is_phi:
                continue
            is_visible = is_phi or isinstance(value, Argument)
            if block and isinstance(value, Instruction) and not is_visible:
                is_above = value.index < place
                is_straight = value.block is block or not self._facts.get(Dominators).is_reachable(block)
                is_visible = is_above if is_straight else dominates(value.block, block)
            rank = not is_visible, value.type.text.replace(" ", "") != type, abs(value.index - place)
            yield Candidate(value.text, rank, partial(self._value, value, is_visible, with_type))

    def labels(self) -> Iterator[Candidate]:
        """For a phi its predecessors first, and for a branch the blocks below."""
        function, here = self._facts.function if self._facts else None, self._block()
        if addressed := self._context.addressed_function:
            key = f"@{canonical(addressed[1:])}" if addressed[1:] else ""
            function, here = function_named(self._analyzer, self._module, key), None
        is_phi = self._context.opcode == "phi"
        sources = set(here.predecessors if here and is_phi else ())
        for name, block in function.blocks_by_name.items() if function else ():
            ahead = block.index - (here.index if here else 0)
            if is_phi or block.index:  # Nothing may branch to the entry.
                rank = block not in sources, ahead <= 0, abs(ahead)
                detail = "predecessor" if block in sources else "label"
                yield Candidate(f"%{name}", rank, partial(Item, f"%{name}", ItemKind.LABEL, detail))

    def module_level(self, sigil: str) -> Iterator[Candidate]:
        keys = [key for key in self._module.possible_keys() if key[0] == sigil]
        return (Candidate(key, (), partial(self._definition, key)) for key in keys)

    def intrinsics(self) -> Iterator[Candidate]:
        """Those that the module does not declare under the same name; removed ones last."""
        declared = self._module.possible_keys()
        for base in base_names() if self._target.is_amdgpu else ():
            if (key := f"@{PREFIX}{base}") not in declared:
                yield Candidate(
                    key, (removal_of(base) is not None, len(base)), partial(self._intrinsic, base, key)
                )

    def types(self) -> Iterator[Candidate]:
        yield from _words(vocabulary.TYPES, ItemKind.TYPE)
        for number, (title, _) in ADDRESS_SPACES.items() if self._target.is_amdgpu else ():
            if number:
                text = f"ptr addrspace({number:d})"
                yield Candidate(text, (), partial(Item, text, ItemKind.TYPE, title))

    def constants(self, type: str | None) -> Iterator[Candidate]:
        return _words(vocabulary.constants_of(type), ItemKind.CONSTANT)

    def keywords(self, slot: Slot) -> Iterator[Candidate]:
        words = {
            Slot.STATEMENT: vocabulary.VOID_OPCODES if self._facts else vocabulary.TOP_LEVEL,
            Slot.OPCODE: vocabulary.VALUE_OPCODES if self._facts else "type",
            Slot.PREDICATE: vocabulary.PREDICATES.get(self._context.opcode, ""),
        }
        return _words(words.get(slot, ""), ItemKind.KEYWORD)

    def _is_in(self, facts: Facts) -> bool:
        """A function that is not closed yet reaches to the end of its segment."""
        span = facts.function.span
        return span[:2] < self._cursor and (not facts.function.is_closed or self._cursor < span[2:])

    def _block(self) -> Block | None:
        blocks = self._facts.function.blocks if self._facts else []
        index = bisect_left(blocks, self._cursor, key=lambda block: block.span[:2])
        return blocks[max(0, index - 1)] if blocks else None

    def _instruction(self, place: int) -> Instruction | None:
        """The one being written, which may end short of the cursor."""
        instructions = self._facts.function.instructions if self._facts else []
        nearby = reversed(instructions[max(0, place - 1) : place + 1])
        line = self._cursor[0]
        return next((each for each in nearby if each.span[:2] < self._cursor and each.span[2] >= line), None)

    def _value(self, value: Local, is_visible: bool, with_type: bool) -> Item:
        is_typed = value.type is not UNKNOWN
        details = (value.type.text * is_typed, "" if is_visible else "does not dominate this use")
        site = value.site
        source = (
            site.parameter_texts[value.index]
            if isinstance(value, Argument) and not site.is_broken
            else site.text
        )
        text = value.typed_text if with_type and is_typed else None
        return Item(value.text, ItemKind.VALUE, ", ".join(filter(None, details)), _one_line(source), text)

    def _definition(self, key: str) -> Item | None:
        """None if only a comment mentions it."""
        definition = self._module.definition(key)
        if definition is None:
            return None
        site = definition.site
        kind = _KINDS.get(site.kind, ItemKind.GLOBAL)
        if kind is ItemKind.ATTRIBUTES:
            return Item(key, kind, _one_line(" ".join(site.attribute_texts)))
        intrinsic = lookup(base_name(key[1:]) or "")
        detail = "" if site.type is UNKNOWN else _one_line(site.type.text)
        return Item(key, kind, detail, (intrinsic and intrinsic.summary) or "")

    def _intrinsic(self, base: str, key: str) -> Item | None:
        intrinsic = lookup(base)
        if intrinsic is None:
            return None
        version, processor = self._analyzer.llvm_version, self._target.processor
        signature = intrinsic.signature(llvm_version=version)
        notes = [intrinsic.summary, *(f"{constraint}." for constraint in signature.constraints())]
        if processor and intrinsic.is_available_on(processor) is False:
            notes.append(f"Not available on {processor.name}.")
        is_gone = intrinsic.exists_in(version or PROBED_LLVM) is False and intrinsic.removal is not None
        if is_gone and intrinsic.removal:
            notes.append(f"Removed; use {intrinsic.removal.successor}.")
        documentation = " ".join(filter(None, notes))
        return Item(key, ItemKind.FUNCTION, signature.describe(intrinsic.name), documentation, None, is_gone)


def _words(words: str, kind: ItemKind) -> Iterator[Candidate]:
    return (Candidate(word, (), partial(Item, word, kind)) for word in words.split())


def _one_line(text: str) -> str:
    return clipped(" ".join(text[: 2 * _LONGEST_DETAIL].split()), _LONGEST_DETAIL)
