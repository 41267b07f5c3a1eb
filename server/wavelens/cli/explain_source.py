"""`wavelens explain SOURCE:LINE`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from wavelens.cli.builds import built_source, shown
from wavelens.cli.check_source import check_source, job_for
from wavelens.cli.compiled import cached
from wavelens.cli.errors import UsageError, complain
from wavelens.cli.files import read_source
from wavelens.cli.options import Configuration
from wavelens.cli.terminal import Style, visible
from wavelens.cli.text_format import report_as_text
from wavelens.engine.analyzer import Analyzer
from wavelens.engine.settings import Settings
from wavelens.engine.steps import finish
from wavelens.ide.source.lines import code_by_function, described
from wavelens.ide.source.table import Row, figures_text, groups_of
from wavelens.ide.summary import counted
from wavelens.syntax.cxx_names import source_name
from wavelens.toolchain.builds.of_source import SourceBuild, Standing

_MOST_BUILDS = 6


def explain_source(path: str, line: int, options: Namespace) -> int:
    """`line` counts from 1."""
    settings, faults = Configuration(options).settings_for(path)
    if faults:
        raise UsageError("; ".join(faults))
    source = built_source(path, options, settings)
    count = len(source.text.lines) if source.text.lines[-1] else len(source.text.lines) - 1
    if not 0 < line <= count:
        raise UsageError(f"{path} has no line {line}; its last is {count}")
    if not source.builds:
        raise UsageError(source.why_unbuilt)
    for message in source.messages:
        complain(message)
    builds, style = [each for each in source.builds if each.may_have_line(line)], Style(sys.stdout)
    groups = groups_of(kernel for each in builds for kernel in each.stored.kernels)
    rows = {(row.kernel.path, row.kernel.function): row for group in groups for row in group}
    newest = builds[:_MOST_BUILDS]
    paragraphs = [each for build in newest for each in _paragraphs(build, line, settings, rows, style)]
    if not paragraphs:
        print(f"Line {line} became no code in any current build.")
        return 0
    reports = check_source(source._replace(builds=newest), settings).reports
    paragraphs += (report_as_text(each, style).rstrip("\n") for each in reports if each.span.line == line - 1)
    if len(builds) > len(newest):
        older = counted(len(builds) - len(newest), "older build")
        paragraphs.append(f"{older} not shown; choose with --mcpu or --builds.")
    heading = style.paint("strong", visible(f"{path}:{line}: {source.text.line(line).strip()}"))
    print("\n\n".join([heading, *paragraphs]))
    return 0


def _paragraphs(
    build: SourceBuild, line: int, settings: Settings, rows: dict[tuple[Path, str], Row], style: Style
) -> Iterator[str]:
    job = job_for(build.stored, settings)
    analyzer = Analyzer(read_source(job.path).text, job.settings)
    for name, function in finish(code_by_function(analyzer, cached(analyzer, job.path), build)).items():
        if (code := function.by_line.get(line)) is None:
            continue
        row = rows.get((build.stored.path, name))
        caveat = "" if build.standing is Standing.CURRENT else f", {build.standing.value}"
        heading = f"{source_name(name)} [{row.label if row else build.stored.mcpu}{caveat}]"
        details = [*filter(None, [row and figures_text(row.kernel)]), *described(code)]
        if code.shown_line is not None:
            details.append(f"IR: {shown(build.stored.path)}:{code.shown_line + 1}")
        yield "\n".join(
            [style.paint("strong", visible(heading)), *(f"  {visible(each)}" for each in details)]
        )
