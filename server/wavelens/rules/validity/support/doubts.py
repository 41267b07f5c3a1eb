"""What one fault in a function makes uncertain elsewhere, so that it gives one error and no cascade.

The checks ask only once they have something to report, so none of this runs on valid IR.
"""

from difflib import SequenceMatcher
from functools import cached_property

from wavelens.ir.function import Block, Function
from wavelens.ir.instructions import Local
from wavelens.rules.validity.support.numbering import NumberingFault, is_implicit, numbering_faults
from wavelens.syntax.types import NamedType

_NO_NAME = '""'
_MAX_SPARES = 10
_SIMILARITY = 0.7


def may_go_on(function: Function) -> bool:
    """Whether the function may have more statements: its closing brace is missing, or came too early."""
    outline = function.scope.segment.parsed
    return not function.is_closed or bool(outline and outline.has_strays)


def _is_slip(written: str, meant: str) -> bool:
    if written.isdigit() or meant.isdigit():
        return written.isdigit() and meant.isdigit()
    return SequenceMatcher(None, written[:100], meant[:100]).quick_ratio() >= _SIMILARITY


class Doubts:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._unsure_edges: dict[Block, bool] = {}

    @cached_property
    def has_unsure_numbers(self) -> bool:
        """Whether LLVM might give the unnamed values and blocks other numbers than they have here."""
        function = self._function
        return (
            function.prototype.is_broken
            or _NO_NAME in function.values
            or _NO_NAME in function.blocks_by_name
            or any(each.name is None for each in function.broken)
            or any(is_implicit(each) and isinstance(each.type, NamedType) for each in function.calls)
            or (bool(function.broken) and self._has_implicit_numbers)
        )

    @cached_property
    def numbering_faults(self) -> list[NumberingFault]:
        return numbering_faults(self._function)

    @cached_property
    def misnamed(self) -> list[Local | Block]:
        """Definitions that were probably meant to have another name."""
        faults = self.numbering_faults
        covered = {each for fault in faults for each in fault.covered}
        redefinitions = [each for each in self._function.redefinitions if each not in covered]
        return [*(fault.culprit for fault in faults), *redefinitions]

    def may_be_defined(self, name: str) -> bool:
        """Whether text that could not be read may define a name that seems undefined."""
        return (
            may_go_on(self._function)
            or name in self._unread_words
            or (name.isdigit() and (self.has_unsure_numbers or self._has_shifted_numbers))
        )

    def account_for(self, name: str) -> bool:
        """Whether a definition that is at fault was probably meant to have this name. Each counts once."""
        spares = self._spare_names
        for place, spare in enumerate(spares[:_MAX_SPARES]):
            if spare is None or _is_slip(spare, name):
                del spares[place]
                return True
        return False

    def is_ambiguous(self, name: str | None) -> bool:
        """Whether a use of the name may mean another definition than the one that it resolves to."""
        if name in self._contested_names:
            return True
        is_number = name is not None and name.isdigit()
        return is_number and (
            self._has_shifted_numbers or (self.has_unsure_numbers and self._has_implicit_numbers)
        )

    def has_unsure_edges(self, block: Block) -> bool:
        """Whether it may branch to other blocks than its `successors`."""
        if block not in self._unsure_edges:
            self._unsure_edges[block] = self._find_unsure_edges(block)
        return self._unsure_edges[block]

    def _find_unsure_edges(self, block: Block) -> bool:
        terminator = block.terminator
        return (
            terminator is None
            or any(
                each.is_broken and (each is terminator or each.name is None) for each in block.instructions
            )
            or any(
                each is None or not each.index or self.is_ambiguous(each.name) for each in terminator.targets
            )
        )

    @cached_property
    def has_ambiguous_blocks(self) -> bool:
        return any(self.is_ambiguous(block.name) for block in self._function.blocks if block.predecessors)

    @cached_property
    def _spare_names(self) -> list[str | None]:
        """The names of the definitions that are at fault, with None for one that has lost its name."""
        function = self._function
        nameless = sum(each.source_text.startswith(("=", ":")) for each in function.broken)
        return [*(each.name for each in self.misnamed), *[None] * (nameless + function.prototype.is_broken)]

    @cached_property
    def _contested_names(self) -> set[str | None]:
        return {each.name for each in (*self._function.redefinitions, *self.misnamed)}

    @cached_property
    def _has_implicit_numbers(self) -> bool:
        function = self._function
        if function.prototype.is_broken and function.blocks and function.blocks[0].label is None:
            return True
        entry = function.blocks[0] if function.blocks else None
        return any(each is not entry and is_implicit(each) for each in function.named())

    @cached_property
    def _has_shifted_numbers(self) -> bool:
        return (
            bool(self.misnamed)
            and any(each.name and each.name.isdigit() for each in self.misnamed)
            and self._has_implicit_numbers
        )

    @cached_property
    def _unread_words(self) -> set[str]:
        function = self._function
        sites = [function.header_site, *(each.site for each in function.broken)]
        return {word for site in sites if site.is_broken for word in site.words()}
