"""Code lenses: a function's target and divergence, and the figures of its machine code."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from wavelens.ide.compiled.figures import resources_text
from wavelens.ide.lines import nearest_function
from wavelens.ide.summary import Defaults, summary_of
from wavelens.lsp.bulk import Serialised, joined
from wavelens.lsp.configuration import Configuration
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.segment_json import SegmentJson
from wavelens.lsp.server import Server
from wavelens.syntax.segment import Segment

PICK_TARGET = "wavelens.pickTarget"
SHOW_ISA = "wavelens.showIsa"

# In a larger file, lenses are filled in when the editor shows them.
_MAX_SEGMENTS_FOR_FULL_LENSES = 500
_LENSES = SegmentJson()


def register(server: Server, configuration: Configuration) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_CODE_LENS, lsp.CodeLensOptions(resolve_provider=True))
    async def code_lenses(file: OpenFile, _: lsp.CodeLensParams) -> Serialised:
        await file.after_reading_cache()
        await file.after_diagnostics()
        return await file.run(joined(_lenses(file, configuration.defaults_of(file.uri))))

    @server.feature(lsp.CODE_LENS_RESOLVE)
    def resolve(lens: lsp.CodeLens) -> lsp.CodeLens:
        file = server.files.get(str(lens.data))
        if file and (facts := nearest_function(file.analyzer, *file.cursor(lens.range.start))):
            title = summary_of(facts, configuration.defaults_of(file.uri))
            lens.command = lsp.Command(title=title, command=PICK_TARGET, arguments=[file.uri])
        return lens


def _lenses(file: OpenFile, defaults: Defaults) -> Iterator[bytes]:
    analyzer, build = file.analyzer, file.compiled.build
    segments = analyzer.document.segments
    has_titles = len(segments) <= _MAX_SEGMENTS_FOR_FULL_LENSES
    codes = {code.name: code for code in build.functions} if build else {}

    def command(title: str, name: str, *arguments: object) -> Json:
        return {"command": {"title": title, "command": name, "arguments": [file.uri, *arguments]}}

    def within(segment: Segment) -> Iterator[list[Json]]:
        functions = analyzer.document.outline(segment).functions
        for index, source in enumerate(
            functions if functions and analyzer.target_of(segment).is_amdgpu else ()
        ):
            header = file.plain_range(source.header_span.shifted(segment.start))
            place = {"range": header}
            # The figures come first, since an editor beside the ISA view has room for little more.
            if build and (code := codes.get(source.name or "")):
                yield [place | command(resources_text(build, code), SHOW_ISA, header["start"])]
            summary = summary_of(analyzer.facts_in(segment)[index], defaults) if has_titles else None
            yield [place | {"data": file.uri} | (command(summary, PICK_TARGET) if summary else {})]

    return _LENSES.slices(analyzer, segments, within, (has_titles, build, defaults))
