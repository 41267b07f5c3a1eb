"""`wavelens kernels`."""

import os
import sys
from argparse import Namespace
from functools import cache
from pathlib import Path

from wavelens.cli.builds import built_source, is_for_chosen_gpu, named_folders, shown
from wavelens.cli.errors import UsageError, complain
from wavelens.cli.machine_formats import dump_json
from wavelens.cli.options import Configuration
from wavelens.cli.terminal import Style, visible
from wavelens.engine.steps import finish
from wavelens.ide.source.table import Row, groups_of, table_lines
from wavelens.toolchain.builds.folders import triton_folders
from wavelens.toolchain.builds.search import BuildSearch
from wavelens.toolchain.builds.stored import Fault, Kernel, skipped_in_words, without_dumped_copies
from wavelens.toolchain.sources import SourceMap, is_kernel_source, recorded_paths


def run(options: Namespace) -> int:
    configuration, search = Configuration(options), BuildSearch()
    sources = [each for each in options.paths if is_kernel_source(each) and not os.path.isdir(each)]
    places = [Path(each) for each in options.paths if each not in sources]
    if missing := [each for each in places if not each.exists()]:
        raise UsageError(f"{missing[0]}: no such file or directory")
    if not options.paths:
        places = named_folders(options) or triton_folders()
    kernels = _kernels_in(places, options, search)
    for path in sources:
        source = built_source(path, options, configuration.settings_for(path)[0], search)
        if not source.builds:
            raise UsageError(source.why_unbuilt)
        for message in source.messages:
            complain(message)
        kernels += (kernel for each in source.builds for kernel in each.stored.kernels)
    if not kernels:
        gpu = f" for {options.mcpu}" if options.mcpu else ""
        advice = "run a Triton kernel once, or name a folder of builds or a source file"
        raise UsageError(f"found no build{gpu} in {', '.join(map(str, places))}; {advice}")
    groups = groups_of({(each.path, each.function): each for each in kernels}.values())
    source_map = configuration.settings_for(os.path.join(os.curdir, "kernels"))[0].source_map
    if options.format == "json":
        rows = [_as_json(row, source_map) for group in groups for row in group]
        sys.stdout.write(dump_json(rows, flat_depth=1))
    else:
        style = Style(sys.stdout)
        for line, is_heading in table_lines(groups, lambda kernel: _source_of(kernel, source_map)):
            print(style.paint("strong", visible(line)) if is_heading else visible(line))
    return 0


def _kernels_in(places: list[Path], options: Namespace, search: BuildSearch) -> list[Kernel]:
    """Only machine code has figures, so a `.ll` file is no build here."""
    builds = [
        each for each in without_dumped_copies(finish(search.builds_in(places))) if not each.is_ir_alone
    ]
    skipped = ((each.path, each.fault or Fault.UNFINISHED) for each in builds if not each.kernels)
    for message in skipped_in_words(skipped):
        complain(message)
    return [kernel for each in builds if is_for_chosen_gpu(each, options) for kernel in each.kernels]


def _source_of(kernel: Kernel, source_map: SourceMap) -> tuple[str, int] | None:
    if kernel.place is None:
        return None
    candidates = recorded_paths(kernel.place.path, [kernel.path.parent], source_map)
    found = next(filter(None, map(_found_at, candidates)), None)
    return found or kernel.place.path, kernel.place.line


@cache
def _found_at(path: Path) -> str | None:
    return shown(Path(os.path.normpath(path))) if os.path.isfile(path) else None


def _as_json(row: Row, source_map: SourceMap) -> dict[str, object]:
    kernel, resources, source = row.kernel, row.kernel.resources, _source_of(row.kernel, source_map)
    return {
        "function": kernel.function,
        "path": shown(kernel.path),
        "source": source and {"path": source[0], "line": source[1]},
        "mcpu": kernel.mcpu,
        "options": kernel.options,
        "blocks": kernel.blocks,
        "differences": row.differences,
        "vgprs": resources.vgprs,
        "sgprs": resources.sgprs,
        "spilled_vgprs": resources.spilled_vgprs,
        "spilled_sgprs": resources.spilled_sgprs,
        "scratch_bytes": resources.scratch_bytes,
        "lds_bytes": resources.lds_bytes,
        "occupancy": resources.waves,
        "compiler_occupancy": resources.occupancy,
        "limited_by": kernel.limited_by,
    }
