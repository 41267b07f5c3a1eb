"""Code lenses: on a function its figures, its runs and its target, and those of RUN lines and dumps."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import NamedTuple

from lsprotocol import types as lsp

from wavelens.engine.comparing import has_pair, source_name
from wavelens.ide.compiled.figures import resources_text
from wavelens.ide.lines import nearest_function
from wavelens.ide.markdown import clipped
from wavelens.ide.run.summary import headline
from wavelens.ide.summary import Defaults, summary_of
from wavelens.lsp.bulk import Serialised, items_as_json, joined
from wavelens.lsp.configuration import Configuration
from wavelens.lsp.features.comparing import COMPARE_BY_RUNNING
from wavelens.lsp.features.dumps import dump_lenses
from wavelens.lsp.features.lit import lit_lenses
from wavelens.lsp.features.running import RUN_FUNCTION, STOP_RUN
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.segment_json import SegmentJson
from wavelens.lsp.server import Server
from wavelens.syntax.segment import Segment

PICK_TARGET = "wavelens.pickTarget"
SHOW_ISA = "wavelens.showIsa"
EDIT_ARGUMENTS = "wavelens.editArguments"

# In a larger file, a function's target is filled in when the editor shows it.
_MAX_SEGMENTS_FOR_FULL_LENSES = 500
_LONGEST_STATUS = 100
_LENSES = SegmentJson()


class _Status(NamedTuple):
    """How a function's latest run went: the user's own, or else those that look for races."""

    function: str
    text: str
    is_running: bool = False


def register(server: Server, configuration: Configuration) -> None:
    @server.on_file(lsp.TEXT_DOCUMENT_CODE_LENS, lsp.CodeLensOptions(resolve_provider=True))
    async def code_lenses(file: OpenFile, _: lsp.CodeLensParams) -> Serialised:
        await file.after_reading_cache()
        await file.after_diagnostics()
        return await file.run(joined(_lenses(server, file, configuration.defaults_of(file.uri))))

    @server.feature(lsp.CODE_LENS_RESOLVE)
    def resolve(lens: lsp.CodeLens) -> lsp.CodeLens:
        file = server.files.get(str(lens.data))
        if file and (facts := nearest_function(file.analyzer, *file.cursor(lens.range.start))):
            title = summary_of(facts, configuration.defaults_of(file.uri))
            lens.command = lsp.Command(title=title, command=PICK_TARGET, arguments=[file.uri])
        return lens


def _lenses(server: Server, file: OpenFile, defaults: Defaults) -> Iterator[bytes]:
    yield from map(items_as_json, lit_lenses(file))
    yield from map(items_as_json, dump_lenses(server, file))
    yield from _function_lenses(file, defaults, server.client.has_command(EDIT_ARGUMENTS))


def _function_lenses(file: OpenFile, defaults: Defaults, can_ask: bool) -> Iterator[bytes]:
    analyzer, build = file.analyzer, file.compiled.build
    segments = analyzer.document.segments
    has_titles = len(segments) <= _MAX_SEGMENTS_FOR_FULL_LENSES
    codes = {code.name: code for code in build.functions} if build else {}

    def within(statuses: tuple[_Status, ...], segment: Segment) -> Iterator[list[Json]]:
        """The long line about the target comes last, since an editor beside a view has room for little."""
        functions = analyzer.document.outline(segment).functions
        for index, source in enumerate(
            functions if functions and analyzer.target_of(segment).is_amdgpu else ()
        ):
            header = file.plain_range(source.header_span.shifted(segment.start))
            start, lens = header["start"], partial(_lens, header)
            if build and (code := codes.get(source.name or "")):
                yield [lens(resources_text(build, code), SHOW_ISA, file.uri, start)]
            if (original := source_name(source.name or "")) and has_pair(analyzer, segment):
                pair = {"uri": file.uri, "position": start, "of": "pair"}
                yield [lens(f"Compare with @{original}", COMPARE_BY_RUNNING, pair)]
            status = next((each for each in statuses if each.function == source.name), None)
            if status and status.is_running:
                yield [lens("Stop", STOP_RUN, {"uri": file.uri})]
            else:
                yield [lens("Run", RUN_FUNCTION, {"uri": file.uri, "position": start})]
            if can_ask:
                yield [lens("Arguments", EDIT_ARGUMENTS, file.uri, start)]
            if status:
                yield [lens(clipped(status.text, _LONGEST_STATUS), "")]
            summary = summary_of(analyzer.facts_in(segment)[index], defaults) if has_titles else None
            yield [
                (lens(summary, PICK_TARGET, file.uri) if summary else {"range": header}) | {"data": file.uri}
            ]

    # A run changes the lenses of its own segment only, so the others keep theirs.
    for statuses, alike in groupby(segments, partial(_statuses_in, file)):
        options = has_titles, build, defaults, statuses
        yield from _LENSES.slices(analyzer, alike, partial(within, statuses), options)


def _lens(place: Json, title: str, command: str, *arguments: object) -> Json:
    return {"range": place, "command": {"title": title, "command": command, "arguments": arguments}}


def _statuses_in(file: OpenFile, segment: Segment) -> tuple[_Status, ...]:
    statuses: tuple[_Status, ...] = ()
    if (run := file.user_run) and run.segment is segment:
        text = headline(run.execution) if run.execution else "running"
        statuses = (_Status(run.facts.function.name, text, is_running=run.execution is None),)
    for name, coverage in file.analyzer.runs.coverage_in(segment).items():
        statuses += (_Status(name, str(coverage)),)
    return statuses
