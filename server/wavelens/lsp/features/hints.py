"""Inlay hints."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from wavelens.ide.hints import Hint, hints_between
from wavelens.lsp.bulk import Serialised, items_as_json, joined
from wavelens.lsp.inbox import Json
from wavelens.lsp.markup import markup_for
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.segment_json import SegmentJson
from wavelens.lsp.server import Server
from wavelens.syntax.segment import Segment

MOST_LINES_WITH_TOOLTIPS = 2000
"""For a client that cannot ask for a tooltip later. Beyond it, they would be megabytes after each key."""

_ABOUT_BLOCKS = "How often a wave entered this block in the last run, and how many of its lanes were active."
_HINTS = SegmentJson()


def register(server: Server) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_INLAY_HINT, lsp.InlayHintOptions(resolve_provider=True))
    async def inlay_hints(file: OpenFile, params: lsp.InlayHintParams) -> Serialised:
        await file.after_diagnostics()
        first, last = params.range.start.line, min(params.range.end.line, len(file.buffer.lines))
        can_resolve = "tooltip" in server.client.values("textDocument.inlayHint.resolveSupport.properties")
        if can_resolve or last - first > MOST_LINES_WITH_TOOLTIPS:
            return await file.run(joined(_without_tooltips(file, first, last, can_resolve)))
        slices = (
            [_plain(file, hint) | {"tooltip": markup_for(server.client, hint.tooltip)} for hint in hints]
            for hints in _hints(file, first, last)
        )
        return await file.run(joined(map(items_as_json, slices)))

    @server.feature(lsp.INLAY_HINT_RESOLVE)
    def resolve(hint: lsp.InlayHint) -> lsp.InlayHint:
        if file := server.files.get(str(hint.data)):
            line, column = file.cursor(hint.position)
            for found in (each for some in _hints(file, line, line) for each in some):
                if (found.column, found.label) == (column, hint.label):
                    hint.tooltip = server.protocol.structure(
                        markup_for(server.client, found.tooltip), lsp.MarkupContent
                    )
        return hint


def _hints(file: OpenFile, first: int, last: int) -> Iterator[list[Hint]]:
    run = file.user_run
    yield from hints_between(file.analyzer, file.uri, first, last, run.costs if run else ())
    if run and run.execution and file.analyzer.settings.hints.enabled:
        yield [
            Hint(line, len(file.buffer.line(line).rstrip()), text, lambda: _ABOUT_BLOCKS)
            for line, text in run.block_hints
            if first <= line <= last
        ]


def _without_tooltips(file: OpenFile, first: int, last: int, can_resolve: bool) -> Iterator[bytes]:
    analyzer = file.analyzer
    data = {"data": file.uri} if can_resolve else {}

    options = analyzer.settings.hints, run.identity if (run := file.user_run) and run.execution else None

    def between(first: int, last: int) -> Iterator[list[Json]]:
        for hints in _hints(file, first, last):
            yield [_plain(file, hint) | data for hint in hints]

    def within(segment: Segment) -> Iterator[list[Json]]:
        return between(segment.start, segment.stop - 1)

    for segment in analyzer.document.segments_between(first, last):
        if first <= segment.start and segment.stop - 1 <= last:
            yield from _HINTS.slices(analyzer, [segment], within, options)
        else:
            yield from map(items_as_json, between(max(first, segment.start), min(last, segment.stop - 1)))


def _plain(file: OpenFile, hint: Hint) -> Json:
    position = {"line": hint.line, "character": file.character(hint.line, hint.column)}
    return {"position": position, "label": hint.label, "paddingLeft": True}
