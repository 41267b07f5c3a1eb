"""The table of a source file's builds, and the comparison of two of them."""

from typing import Any

from pygls.exceptions import JsonRpcInvalidParams

from wavelens.ide.source.comparison import compared_lines
from wavelens.ide.source.lines import FunctionCode
from wavelens.ide.source.table import LIMITS, Row, groups_of, rows_of, table_lines
from wavelens.lsp.inbox import Json
from wavelens.lsp.server import Server, refusal
from wavelens.lsp.sources.files import SourceFiles
from wavelens.lsp.sources.requests import place_in
from wavelens.toolchain.builds.of_source import Standing
from wavelens.toolchain.builds.stored import Kernel, skipped_in_words

KERNELS = "wavelens/kernels"
COMPARE_BUILDS = "wavelens/compareBuilds"


def register(server: Server, files: SourceFiles) -> None:
    @server.feature(KERNELS)
    async def kernels(params: Any) -> Json:
        document, _ = place_in(files, params)
        overview = await document.overview()
        await document.run(overview.read_figures())
        standings = {each.stored.path: each.standing for each in overview.fitting}
        groups = groups_of(kernel for each in overview.fitting for kernel in each.stored.kernels)
        return {
            "rows": [_row(row, standings[row.kernel.path]) for group in groups for row in group],
            "text": "\n".join(line for line, _ in table_lines(groups)) if groups else "",
            "remarks": skipped_in_words(overview.skipped),
        }

    @server.feature(COMPARE_BUILDS)
    async def compare(params: Any) -> Json:
        document, _ = place_in(files, params)
        overview = await document.overview()
        by_uri = {each.stored.path.as_uri(): each for each in overview.fitting}
        kernels: list[Kernel] = []
        codes = []
        for uri, function in _two_builds(params):
            build = by_uri.get(uri)
            checked = await document.check(build) if build else None
            code: FunctionCode | None = checked.code.get(function) if checked else None
            if build is None or code is None:
                raise refusal("One of the two builds is gone, or no longer fits the source.")
            kernels += (each for each in build.stored.kernels if each.function == function)
            codes.append(code)
        lines = [
            {
                "line": line - 1,
                "text": text,
                "mixes": [each.mix._asdict() for each in pair],
                "accesses": [
                    [f"{count} × {words}" for words, count in each.accesses.items()] for each in pair
                ],
            }
            for line, text, pair in compared_lines(overview.text, codes)
        ]
        labels = [row.label for row in rows_of(kernels)]
        return {"labels": labels, "totals": [each.mix._asdict() for each in codes], "lines": lines}


def _two_builds(params: Json) -> list[tuple[str, str]]:
    match params.get("builds"):
        case [{"uri": str(one), "function": str(first)}, {"uri": str(other), "function": str(second)}]:
            return [(one, first), (other, second)]
    raise JsonRpcInvalidParams("`builds` must be two objects, each with a `uri` and a `function`")


def _row(row: Row, standing: Standing) -> Json:
    kernel, resources = row.kernel, row.kernel.resources
    return {
        "uri": kernel.path.as_uri(),
        "function": kernel.function,
        "name": row.name,
        "build": row.origin,
        "gpu": kernel.mcpu,
        "differences": row.differences,
        "vgprs": resources.vgprs,
        "sgprs": resources.sgprs,
        "spilled": resources.spilled_vgprs,
        "lds": resources.lds_bytes,
        "occupancy": resources.waves,
        "limitedBy": LIMITS[kernel.limited_by] if kernel.limited_by else None,
        "caveat": None if standing is Standing.CURRENT else standing.value,
    }
