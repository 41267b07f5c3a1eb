"""What an editor can ask about a source file."""

from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from wavelens.amdgpu.processors import PROCESSORS
from wavelens.engine.settings import SettingError, read_cpu
from wavelens.ide.source.places import span_of_line
from wavelens.ide.source.table import figures_text
from wavelens.lsp.compiler import refusal_for
from wavelens.lsp.inbox import Json
from wavelens.lsp.markup import markup_for
from wavelens.lsp.server import Server, cursor_in, refusal
from wavelens.lsp.sources.document import SourceDocument
from wavelens.lsp.sources.files import SourceFiles
from wavelens.toolchain.errors import Remedy, ToolchainError

IR_OF_LINE = "wavelens/irOfLine"
BUILDS = "wavelens/builds"
SET_BUILD = "wavelens.setBuild"
COMPILE_SOURCE = "wavelens.compileSourceFile"

# These are the editor's own.
_COMMANDS = {
    "pick": "wavelens.pickBuild",
    "table": "wavelens.showKernels",
    "compile": "wavelens.compileSource",
}


def register(server: Server, files: SourceFiles) -> None:
    async def lenses(params: lsp.CodeLensParams) -> list[Json] | None:
        document = files.documents.get(params.text_document.uri)
        overview = await document.overview() if document else None
        if document is None or overview is None or document.kernel_line is None:
            return None
        found = []
        for line, title, action in overview.lenses(document.kernel_line + 1):
            place = document.plain_range(span_of_line(overview.text, line))
            arguments = [document.uri, place["start"]]
            found.append(
                {
                    "range": place,
                    "command": {"title": title, "command": _COMMANDS[action], "arguments": arguments},
                }
            )
        return found

    async def hover(params: lsp.HoverParams) -> Json | None:
        """It does not wait for a check, since that would hold up the hover of the language's own server."""
        document, line = files.documents.get(params.text_document.uri), params.position.line + 1
        markdown = (await document.overview()).hover(line) if document else None
        return {"contents": markup_for(server.client, markdown)} if markdown else None

    server.for_other_documents[lsp.TEXT_DOCUMENT_CODE_LENS] = lenses
    server.for_other_documents[lsp.TEXT_DOCUMENT_HOVER] = hover

    @server.feature(IR_OF_LINE)
    async def ir_of_line(params: Any) -> Json | None:
        document, line = place_in(files, params)
        found = (await document.checked_overview(line)).code_at(line)
        if found is None or found[2].shown_line is None:
            return None
        build, _, code = found
        return {"uri": build.stored.path.as_uri(), "line": code.shown_line, "hasAccess": bool(code.accesses)}

    @server.feature(BUILDS)
    async def builds(params: Any) -> list[Json]:
        document, line = place_in(files, params)
        overview = await document.overview()
        await document.run(overview.read_figures())
        return [
            {
                "uri": build.stored.path.as_uri(),
                "label": row.label,
                "figures": figures_text(row.kernel),
                "standing": build.standing.value,
                "isPicked": build in overview.picked,
            }
            for build, row in overview.choices_at(line)
        ]

    @server.command(SET_BUILD)
    async def set_build(*arguments: Any) -> None:
        argument = _only(arguments)
        document, line = place_in(files, {"textDocument": argument, "position": argument.get("position")})
        among = [build for build, _ in (await document.overview()).choices_at(line)]
        paths: dict[object, Path | None] = {each.stored.path.as_uri(): each.stored.path for each in among}
        if (wanted := argument.get("build")) is not None and str(wanted) not in paths:
            raise refusal("That is no longer a build of this kernel.")
        document.pick(paths.get(wanted), among)

    @server.command(COMPILE_SOURCE)
    async def compile_file(*arguments: Any) -> None:
        """A refusal for want of a GPU comes with those to choose from."""
        argument = _only(arguments)
        document, _ = place_in(files, {"textDocument": argument})
        try:
            await files.compile(document, read_cpu(argument["mcpu"]) if argument.get("mcpu") else None)
        except SettingError as error:
            raise JsonRpcInvalidParams(str(error)) from None
        except ToolchainError as error:
            refused = refusal_for(error)
            if error.remedy is Remedy.CHOOSE_GPU:
                refused.data = {"remedy": error.remedy.value, "gpus": list(PROCESSORS)}
            raise refused from None


def place_in(files: SourceFiles, params: object) -> tuple[SourceDocument, int]:
    """The line counts from 1."""
    match params:
        case {"textDocument": {"uri": str(uri)}, **others} if document := files.documents.get(uri):
            return document, cursor_in(document, others.get("position"))[0] + 1
    raise JsonRpcInvalidParams("expected the `uri` of an open source file")


def _only(arguments: tuple[Any, ...]) -> Json:
    if len(arguments) != 1 or not isinstance(arguments[0], dict):
        raise JsonRpcInvalidParams("expected one argument: an object with a `uri`")
    return arguments[0]
