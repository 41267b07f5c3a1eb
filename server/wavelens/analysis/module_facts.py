"""Answers questions that span functions, and remembers each answer until something that it read changes."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from typing import Any, NamedTuple, TypeVar, TypeVarTuple

from wavelens.analysis.facts import Facts, ModuleView
from wavelens.ir.call_index import CallIndex
from wavelens.ir.function import Function
from wavelens.ir.module import Module
from wavelens.ir.scope import Scope
from wavelens.syntax.segment import Segment

_Answer = TypeVar("_Answer")
_Question = TypeVarTuple("_Question")
_Key = tuple[Hashable, ...]

# Linked functions outweigh everything else, and are quick to rebuild.
_LINKED_SEGMENTS_KEPT = 64
_SPARE_ANSWERS = 500


class _Reads:
    """What one answer was worked out from."""

    def __init__(self) -> None:
        self.scopes: set[Scope] = set()
        """One for each segment whose functions were read, with the keys that they looked up."""
        self.keys: set[str] = set()
        """The functions that were looked for, whether or not they are defined."""
        self.used: set[str] = set()
        """The functions whose users were listed."""
        self.asked: set[_Reads] = set()
        """Those of the answers that it asked for. Copying them in would be quadratic."""


class ModuleFacts:
    def __init__(self, module: Module, facts_for: Callable[[Function], Facts]) -> None:
        self.module = module
        self.index = CallIndex(module)
        self._facts_for = facts_for
        self._answers: dict[_Key, tuple[Any, _Reads]] = {}
        self._most_answers = _SPARE_ANSWERS
        self.told: dict[Segment, dict[_Key, Any]] = {}
        """The answers that each segment's findings rest on."""
        self._linked: OrderedDict[Segment, list[Facts]] = OrderedDict()

    def answer(self, key: _Key) -> tuple[Any, _Reads]:
        """`key` is the question, followed by what it is about."""
        if key not in self._answers:
            view = _View(self)
            question: Any = key[0]
            self._answers[key] = question(view, *key[1:]), view.reads
        return self._answers[key]

    def linked(self, segment: Segment) -> list[Facts]:
        if segment in self._linked:
            self._linked.move_to_end(segment)
            return self._linked[segment]
        scope = Scope(self.module.document.module_of(segment), segment)  # A dump inherits functions.
        sources = self.module.document.outline(segment).functions
        facts = self._linked[segment] = [self._facts_for(Function(source, scope)) for source in sources]
        if len(self._linked) > _LINKED_SEGMENTS_KEPT:
            self._linked.popitem(last=False)
        return facts

    def outdate(self, removed: Iterable[Segment], added: Iterable[Segment], keys: set[str]) -> list[Segment]:
        """Forgets the answers that an edit may have changed, and returns the segments that were told one."""
        gone = set(removed)
        used = self.index.update(gone, added)

        def is_stale(scope: Scope) -> bool:
            return scope.segment in gone or not keys.isdisjoint(scope.consulted)

        @cache
        def has_changed(reads: _Reads) -> bool:
            return (
                not (keys.isdisjoint(reads.keys) and used.isdisjoint(reads.used))
                or any(map(is_stale, reads.scopes))
                or any(map(has_changed, reads.asked))
            )

        for segment, facts in list(self._linked.items()):
            if not facts or is_stale(facts[0].function.scope):
                del self._linked[segment]
        stale = {key for key, (_, reads) in self._answers.items() if has_changed(reads)}
        has_changed.cache_clear()
        for key in stale:
            del self._answers[key]
        if len(self._answers) > self._most_answers:
            self._drop_unwanted_answers()
        return [segment for segment, told in self.told.items() if not stale.isdisjoint(told)] if stale else []

    def still_holds(self, segment: Segment) -> bool:
        """Whether all that the segment was told is still true. Only outdated answers are worked out again."""
        return all(self.answer(key)[0] == answer for key, answer in self.told.get(segment, {}).items())

    def _drop_unwanted_answers(self) -> None:
        """Old versions of a function asked questions that no version will ask again."""
        wanted = {key for told in self.told.values() for key in told}
        self._answers = {key: entry for key, entry in self._answers.items() if key in wanted}
        self._most_answers = 2 * len(self._answers) + _SPARE_ANSWERS


class Inquiry(NamedTuple):
    """Asks on behalf of one segment, and notes what it was told."""

    module: ModuleFacts
    segment: Segment

    def ask(self, question: Callable[[ModuleView, *_Question], _Answer], *about: *_Question) -> _Answer:
        key = (question, *about)
        answer: _Answer = self.module.answer(key)[0]
        self.module.told.setdefault(self.segment, {}).setdefault(key, answer)
        return answer


class _View:
    """Records what one question reads."""

    def __init__(self, module: ModuleFacts) -> None:
        self._module = module
        self.reads = _Reads()

    def facts_of(self, name: str) -> Facts | None:
        self.reads.keys.add(f"@{name}")
        segment = self._module.index.defining(name)
        found = self._functions_in(segment) if segment else ()
        return next((facts for facts in found if facts.function.name == name), None)

    def users_of(self, name: str) -> tuple[Facts, ...] | None:
        self.reads.used.add(name)
        segments = self._module.index.using(name)
        if segments is None:
            return None
        return tuple(facts for segment in segments for facts in self._functions_in(segment))

    def ask(self, question: Callable[[ModuleView, *_Question], _Answer], *about: *_Question) -> _Answer:
        answer: _Answer
        answer, reads = self._module.answer((question, *about))
        self.reads.asked.add(reads)
        return answer

    def _functions_in(self, segment: Segment) -> list[Facts]:
        found = self._module.linked(segment)
        self.reads.scopes.update(facts.function.scope for facts in found)
        return found
