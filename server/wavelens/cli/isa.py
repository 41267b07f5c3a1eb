"""`wavelens isa`."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.cli.compiled import cached, compiled, llc_options, sources_of
from wavelens.cli.errors import UsageError, complain
from wavelens.cli.functions import chosen_functions, is_chosen
from wavelens.cli.machine_formats import dump_json, source_as_json
from wavelens.cli.options import open_one
from wavelens.cli.terminal import Style, visible
from wavelens.engine.analyzer import Analyzer
from wavelens.ide.compiled.listing import LineSets, listing_of
from wavelens.ide.compiled.loops import Loop, loops_of
from wavelens.toolchain.build import Build
from wavelens.toolchain.errors import ToolchainError
from wavelens.toolchain.sources import Sources

# One source expression can be thousands of lines of IR, and as many instructions.
_MOST_LINES_IN_PLACE = 16
_ROLES = {"function": "strong", "label": "strong", "comment": "info"}


def run(options: Namespace) -> int:
    analyzer = open_one(options.path, options)
    if options.function is not None:
        list(chosen_functions(analyzer, options))
    build = _build(analyzer, options)
    for span, reason, advice in build.rejections:
        place = f"{options.path}:{span.line + 1}:{span.column + 1}"
        complain(f"{place}: {build.origin}: {reason}" + (f". {advice}" if advice else ""))
    functions = [each for each in build.functions if is_chosen(each.name, options)]
    if not (functions or build.rejections):
        complain(f"{options.path}: there is no AMDGPU code to show")
    if build.is_stale:
        complain(f"{build.origin} is stale: the IR has been edited since. --compile compiles it as it is now")
    sources = sources_of(options.path, analyzer.settings)
    if options.format == "json":
        sys.stdout.write(dump_json([_as_json(build, each, sources) for each in functions], flat_depth=3))
    else:
        sys.stdout.writelines(_as_text(build, functions, sources, Style(sys.stdout)))
    return int(bool(build.rejections))


def _build(analyzer: Analyzer, options: Namespace) -> Build:
    try:
        found = None if options.compile or options.llc else cached(analyzer, options.path)
    except ToolchainError as error:
        raise UsageError(f"{error}; --compile uses llc instead") from None
    return found or compiled(analyzer, llc_options(options))


def _as_json(build: Build, code: MachineFunction, sources: Sources) -> dict[str, object]:
    line_sets = LineSets()
    instructions = [
        {
            "text": each.text,
            "lines": [line + 1 for line in each.lines[:_MOST_LINES_IN_PLACE]],
            **({"all_lines": line_sets.number(each.lines)} if len(each.lines) > _MOST_LINES_IN_PLACE else {}),
            "source": source_as_json(sources.own_line(each.frames)),
        }
        for each in code.instructions
    ]
    return {
        "function": code.name,
        "origin": build.origin,
        "stale": build.is_stale,
        **code.resources._asdict(),
        "waterfall_loops": code.waterfall_loops,
        "loops": [_loop_as_json(loop, sources) for loop in loops_of(code)],
        "instructions": instructions,
        "line_sets": [[line + 1 for line in lines] for lines in line_sets],
    }


def _loop_as_json(loop: Loop, sources: Sources) -> dict[str, object]:
    lines = [
        {"source": source_as_json(sources.line_of(frame) if frame else None), **mix._asdict()}
        for frame, mix in loop.by_line
    ]
    return {"header": loop.header, **loop.mix._asdict(), "lines": lines}


def _as_text(
    build: Build, functions: Sequence[MachineFunction], sources: Sources, style: Style
) -> Iterator[str]:
    rows = listing_of(build, sources, functions)
    places = [_lines_in_short(row.lines) for row in rows]
    width = max(map(len, places), default=0)
    for place, row in zip(places, rows, strict=True):
        text = visible(row.text)
        text = style.paint(_ROLES[row.kind], text) if row.kind in _ROLES else text
        yield f"{style.paint('gutter', f'{place:>{width}} |')} {text}\n" if text else "\n"


def _lines_in_short(lines: tuple[int, ...]) -> str:
    """`12`, or `12..40` for some of the lines between those."""
    return "..".join(str(line + 1) for line in dict.fromkeys(lines[:1] + lines[-1:]))
