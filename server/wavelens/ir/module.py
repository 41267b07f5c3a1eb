"""A module's symbol table, over segments that may not be parsed yet."""

from bisect import insort
from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from wavelens.ir.inheritance import Inheritance
from wavelens.ir.sites import Site
from wavelens.syntax.banners import Banner, read_banner
from wavelens.syntax.nodes import Kind, Role
from wavelens.syntax.sections import Section, part_name
from wavelens.syntax.segment import Segment
from wavelens.syntax.statement import Statement
from wavelens.text.span import Span

if TYPE_CHECKING:
    from wavelens.ir.document import Document

EXCERPT = "excerpt"
"""The key under which a scope records that it asked for `Module.excerpt_start`."""


class Definition(NamedTuple):
    """A top-level statement, which may be broken. `line` counts from the start of the segment."""

    segment: Segment
    line: int
    statement: Statement

    @classmethod
    def at(cls, segment: Segment, site: Site) -> "Definition":
        return cls(segment, *site)

    @property
    def site(self) -> Site:
        return Site(self.line, self.statement)

    @property
    def document_span(self) -> Span:
        return self.site.span.shifted(self.segment.start)

    @property
    def name_span(self) -> Span:
        return self.site.name_span.shifted(self.segment.start)


class Module:
    """A whole file, or one section of a file that has several."""

    def __init__(self, document: "Document", marker: Segment | None) -> None:
        self.document = document
        self._marker = marker
        self.inheritance: Inheritance | None = None
        """For the dump of a function, where its module's definitions are."""
        self._candidates: dict[str, list[Segment]] = {}
        self._first: dict[str, Definition] = {}
        self._searches: dict[str, frozenset[Statement]] = {}
        self._numbered = {"!": 0, "#": 0}
        """How many numbered metadata nodes and attribute groups it may define."""

    @property
    def start(self) -> int:
        return self._marker.start if self._marker else 0

    @property
    def section(self) -> Section | None:
        return self._marker.opens if self._marker else None

    @cached_property
    def banner(self) -> Banner | None:
        """If it is what a pass printed."""
        is_printed = self.section in (Section.DUMP, Section.LOOP_DUMP, Section.DIFF)
        return read_banner(self._marker.lines[0]) if self._marker and is_printed else None

    @property
    def is_whole(self) -> bool:
        """Whether it shows that it is more than some functions of a module."""
        segments = self.document.segments_of(self)
        return any(key[0] != "@" for key in self._candidates) or any(each.names_module for each in segments)

    @property
    def name(self) -> str | None:
        """That of a `split-file` part."""
        return part_name(self._marker.lines[0]) if self._marker and self._marker.opens else None

    @property
    def is_partial(self) -> bool:
        """A pass's dump may leave out the globals, types, attribute groups and metadata that it uses."""
        return self.section in (Section.DUMP, Section.LOOP_DUMP)

    @cached_property
    def excerpt_start(self) -> Segment | None:
        """If the module was cut out of a larger one, the first segment that lacks a definition.

        LLVM prints attribute groups and metadata at the very end, so an excerpt uses them and has none. One
        such number alone may be a slip, and hand-written files often name a group that they never define.
        """
        roles = {"!": Role.METADATA, "#": Role.ATTRIBUTE_GROUP}
        absent = {sigil: role for sigil, role in roles.items() if not self._numbered[sigil]}
        dangling: set[str] = set()
        segments = self.document.segments_of(self) if absent else []
        for segment in segments:
            if any(sigil in line for line in segment.lines for sigil in absent):
                for _, statement in self.document.outline(segment).statements:
                    for mention in () if statement.problem else statement.shape.module_mentions:
                        if mention.role in absent.values():
                            dangling.add(statement.key_of(mention))
            if len(dangling) > 1 and any(key[0] == "!" for key in dangling):
                break
        else:
            if not (
                any(key[0] == "#" for key in dangling) and all(map(self._holds_only_functions, segments))
            ):
                return None
        return next(filter(self._uses_undefined_names, segments), None)

    def outdate_excerpt(self) -> bool:
        """After an edit. Whether `excerpt_start` had been asked for, and now has another answer."""
        if "excerpt_start" not in self.__dict__:
            return False
        return self.__dict__.pop("excerpt_start") is not self.excerpt_start

    def definition(self, key: str) -> Definition | None:
        """The first definition of a key such as `@f`, `%T`, `#0`, `!7`, `$c` or `triple`."""
        found = self._first.get(key)
        if found is None:
            found = next(self.definitions(key), None)
            if found is None and self.inheritance:
                found = self.inheritance.definition(key)
            if found is not None:
                self._first[key] = found
        return found

    def definitions(self, key: str) -> Iterator[Definition]:
        for segment in self._candidates.get(key, ()):
            for line, statement in self.document.outline(segment).definitions.get(key, ()):
                yield Definition(segment, line, statement)

    def may_define_twice(self, key: str) -> bool:
        """In different segments. Parses nothing."""
        return len(self._candidates.get(key, ())) > 1

    def possible_keys(self) -> Iterable[str]:
        """Every key that is defined, and perhaps a few that comments mention. Parses nothing."""
        return self._candidates.keys()

    def statements_with(self, text: str) -> frozenset[Statement]:
        """Every statement that holds `text`, in function bodies too. Parses only the segments that do."""
        if text not in self._searches:
            segments = (each for each in self.document.segments_of(self) if text in "".join(each.lines))
            placed = (each for segment in segments for each in self.document.outline(segment).statements)
            self._searches[text] = frozenset(statement for _, statement in placed if text in statement.text)
        return self._searches[text]

    def outdate_searches(self, changed: list[Segment]) -> set[str]:
        """Forgets, and returns, each text that was searched for and that these segments hold."""
        stale = {text for text in self._searches for segment in changed if text in "".join(segment.lines)}
        for text in stale:
            del self._searches[text]
        return stale

    def add(self, segment: Segment) -> None:
        for key in segment.keys:
            if key in self._candidates:
                self._first.pop(key, None)
                insort(self._candidates[key], segment, key=attrgetter("start"))
            else:
                self._candidates[key] = [segment]
                self._count(key, 1)

    def remove(self, segment: Segment) -> None:
        for key in segment.keys:
            self._first.pop(key, None)
            self._candidates[key].remove(segment)
            if not self._candidates[key]:
                del self._candidates[key]
                self._count(key, -1)

    def _count(self, key: str, change: int) -> None:
        if key[0] in "!#" and key[1:].isdigit():
            self._numbered[key[0]] += change

    def _holds_only_functions(self, segment: Segment) -> bool:
        return all(each.shape.kind is Kind.DEFINE for _, each in self.document.outline(segment).top_level)

    def _uses_undefined_names(self, segment: Segment) -> bool:
        keys = (
            statement.key_of(mention)
            for _, statement in self.document.outline(segment).statements
            for mention in statement.shape.module_mentions
            if not statement.problem
        )
        return any(not (key.startswith(("#", "@llvm.")) or self.definition(key)) for key in keys)
