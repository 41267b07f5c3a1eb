"""The dumps of passes in a document, and the text of their functions."""

from collections.abc import Iterator
from typing import NamedTuple

from wavelens.ir.document import Document
from wavelens.ir.module import Module
from wavelens.syntax.banners import Banner
from wavelens.syntax.outline import FunctionSource
from wavelens.syntax.sections import Section
from wavelens.syntax.segment import Segment


class DumpedFunction(NamedTuple):
    segment: Segment
    source: FunctionSource

    @property
    def header_text(self) -> str:
        return self.source.header_text

    @property
    def lines(self) -> list[str]:
        span = self.source.span
        return self.segment.lines[span.line : span.end_line + 1]


class Dump(NamedTuple):
    module: Module
    banner: Banner
    functions: dict[str, DumpedFunction]
    """Empty for a dump that cannot be read: a loop's, a region's or a diff."""

    @property
    def line(self) -> int:
        """Of its banner."""
        return self.module.start

    @property
    def is_read(self) -> bool:
        return self.module.section is Section.DUMP and (bool(self.functions) or self.module.is_whole)

    @property
    def function(self) -> str | None:
        """The one that the pass ran on; None for a pass over the module."""
        is_of_one = len(self.functions) == 1 and not self.module.is_whole
        return next(iter(self.functions)) if is_of_one else self.banner.function


def dumps_in(document: Document) -> Iterator[Dump]:
    for module in document.modules:
        if banner := module.banner:
            yield Dump(module, banner, functions_in(module) if module.section is Section.DUMP else {})


def functions_in(module: Module) -> dict[str, DumpedFunction]:
    document = module.document
    return {
        source.name: DumpedFunction(segment, source)
        for segment in document.segments_of(module)
        if segment.keys
        for source in document.outline(segment).functions
        if source.name
    }
