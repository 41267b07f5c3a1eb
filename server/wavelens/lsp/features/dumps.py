"""The lens on each dump of a pass, the two texts that its diff shows, and the steps from pass to pass."""

from collections.abc import Iterator

from wavelens.engine.reporting import has_dumps
from wavelens.ide.dumps import dump_changes
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server
from wavelens.text.span import Span

DUMP_DIFF = "wavelens/dumpDiff"
DUMP_STEPS = "wavelens/dumpSteps"
SHOW_DUMP_DIFF = "wavelens.showDumpDiff"


def register(server: Server) -> None:
    @server.on_position(DUMP_DIFF)
    def dump_diff(file: OpenFile, line: int, _: int) -> Json | None:
        start = banner_line(file, line)
        change = next(
            (each for each in dump_changes(file.analyzer.document) if each.dump.line == start), None
        )
        if change is None:
            return None
        return {"title": change.title, "line": start, "before": change.before, "after": change.after}

    @server.on_position(DUMP_STEPS)
    def dump_steps(file: OpenFile, line: int, _: int) -> Json:
        """The banners of the nearest passes that changed something."""
        start = banner_line(file, line)
        lines = [each.dump.line for each in dump_changes(file.analyzer.document) if each.versions]
        return {
            "previous": max((each for each in lines if each < start), default=None),
            "next": min((each for each in lines if each > start), default=None),
        }


def banner_line(file: OpenFile, line: int) -> int:
    """Where the dump that holds the line starts."""
    document = file.analyzer.document
    return document.module_of(document.segment_at(line)).start


def dump_lenses(server: Server, file: OpenFile) -> Iterator[list[Json]]:
    if not (server.client.has_command(SHOW_DUMP_DIFF) and has_dumps(file.analyzer)):
        return
    for change in dump_changes(file.analyzer.document):
        place = file.plain_range(Span(change.dump.line, 0, change.dump.line, 0))
        command: Json = {"title": "No change", "command": ""}
        if change.versions:
            title = "Show what this pass changed"
            command = {"title": title, "command": SHOW_DUMP_DIFF, "arguments": [file.uri, place["start"]]}
        yield [{"range": place, "command": command}]
