"""The lens on each dump of a pass, and the two texts that its diff shows."""

from collections.abc import Iterator

from wavelens.ide.dumps import dump_changes
from wavelens.lsp.inbox import Json
from wavelens.lsp.open_file import OpenFile
from wavelens.lsp.server import Server, refusal
from wavelens.text.span import Span

DUMP_DIFF = "wavelens/dumpDiff"
SHOW_DUMP_DIFF = "wavelens.showDumpDiff"


def register(server: Server) -> None:
    @server.on_position(DUMP_DIFF)
    def dump_diff(file: OpenFile, line: int, _: int) -> Json:
        document = file.analyzer.document
        start = document.module_of(document.segment_at(line)).start
        changes = [each for each in dump_changes(document) if each.versions or each.dump.line == start]
        index = next((index for index, each in enumerate(changes) if each.dump.line == start), None)
        if index is None:
            raise refusal("Put the cursor in a pass's dump that follows another dump of its functions.")
        change, lines = changes[index], [each.dump.line for each in changes]
        return {
            "title": change.title,
            "line": start,
            "before": change.before,
            "after": change.after,
            "previous": lines[index - 1] if index else None,
            "next": lines[index + 1] if index + 1 < len(lines) else None,
        }


def dump_lenses(file: OpenFile) -> Iterator[list[Json]]:
    for change in dump_changes(file.analyzer.document):
        line = change.dump.line
        command = {"title": "No change", "command": ""}
        shown = {
            "title": "Show what this pass changed",
            "command": SHOW_DUMP_DIFF,
            "arguments": [file.uri, line],
        }
        yield [
            {
                "range": file.plain_range(Span(line, 0, line, 0)),
                "command": shown if change.versions else command,
            }
        ]
