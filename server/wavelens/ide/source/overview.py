"""Which of a source file's builds an editor shows, and the lens and the hover that come of them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from wavelens.engine.steps import Steps
from wavelens.ide.markdown import line_link, plain, sentence
from wavelens.ide.source.absence import outdated_kernels
from wavelens.ide.source.checking import CheckedBuild
from wavelens.ide.source.findings import SourceFinding, findings_on
from wavelens.ide.source.lines import LineCode, described
from wavelens.ide.source.table import Row, figures_text, groups_of, rows_of
from wavelens.ide.summary import counted
from wavelens.syntax.cxx_names import source_name
from wavelens.toolchain.builds.of_source import SourceBuild, Standing, Survey
from wavelens.toolchain.builds.stored import Fault, StoredBuild
from wavelens.toolchain.source_text import SourceText

# An autotuner can leave hundreds of builds of one kernel, and each takes a second or so to check.
MOST_BUILDS_CHECKED = 16


class Lens(NamedTuple):
    line: int
    """From 1."""
    title: str
    action: Literal["pick", "table", "compile"]


class Overview:
    """It holds for one text, one survey and one choice of builds. `checked` may fill up meanwhile."""

    def __init__(
        self,
        text: SourceText,
        survey: Survey,
        picked: Collection[Path],
        checked: Mapping[StoredBuild, CheckedBuild | None],
    ) -> None:
        self.text = text
        self.survey = survey
        self.checked = checked
        self.fitting = [each for each in survey.builds if each.standing is not Standing.STALE]
        """Those that can be picked, the newest first."""
        self.picked = [each for each in self.fitting if each.stored.path in picked]
        self._unfinished: list[StoredBuild] = []
        self.shown = self._to_show()
        """The newest few of each kernel, or the one that was picked."""

    def _to_show(self) -> list[SourceBuild]:
        taken = {name for each in self.picked for name in _names(each)}
        counts: Counter[frozenset[str]] = Counter()
        shown = list(self.picked)
        for build in self.fitting:
            names = _names(build)
            is_wanted = build.is_shown and taken.isdisjoint(names) and counts[names] < MOST_BUILDS_CHECKED
            if is_wanted and build.stored.kernels:
                counts[names] += 1
                shown.append(build)
            elif is_wanted:
                self._unfinished.append(build.stored)
        return shown

    @property
    def skipped(self) -> list[tuple[Path, Fault]]:
        broken = [stored for stored, checked in self.checked.items() if checked is None]
        broken += self._unfinished
        return [*self.survey.skipped, *((each.path, Fault.UNFINISHED) for each in broken)]

    def read_figures(self) -> Steps[None]:
        """Of all the builds, so that listing them then takes no time."""
        for build in self.fitting:
            if build.stored.kernels:
                yield

    def findings(self) -> list[SourceFinding]:
        return findings_on(
            self.text, [(build, checked.findings) for build, checked in self._checked_builds()]
        )

    def lenses(self, first_kernel_line: int) -> Iterator[Lens]:
        by_line: dict[int, list[tuple[SourceBuild, str]]] = defaultdict(list)
        for build in self.shown:
            for name, place in build.kernels.items():
                by_line[place.line].append((build, name))
        for line, builds in by_line.items():
            yield from self._lenses_of_kernel(line, builds)
        cure: Lens = (
            Lens(0, "run it to build it", "table") if self.text.is_python else Lens(0, "Compile", "compile")
        )
        for line in set(outdated_kernels(self.survey.builds, self.text).values()):
            yield cure._replace(line=line, title=f"changed since its last build · {cure.title}")
        if not self.survey.builds:
            yield cure._replace(line=first_kernel_line, title=f"no build for an AMD GPU · {cure.title}")
        for fault, count in Counter(fault for _, fault in self.skipped).items():
            yield Lens(first_kernel_line, f"skipped {counted(count, 'build')} {fault.value}", "table")

    def code_at(self, line: int) -> tuple[SourceBuild, str, LineCode] | None:
        """In the first build that has the line, with the function that has most of it."""
        for build, checked in self._checked_builds():
            found = {name: each.by_line[line] for name, each in checked.code.items() if line in each.by_line}
            if found:
                name = max(found, key=lambda name: found[name].ir_count)
                return build, name, found[name]
        return None

    def hover(self, line: int) -> str | None:
        """In Markdown."""
        if (found := self.code_at(line)) is None or not (details := list(described(found[2]))):
            return None
        build, name, code = found
        row = self._rows.get((build.stored.path, name))
        label = row.label if row else build.stored.mcpu or "AMDGPU"
        heading = f"**{plain(source_name(name))}** on {plain(label)}"
        if code.shown_line is not None:
            heading += f", IR {line_link(build.stored.path.as_uri(), code.shown_line)}"
        return "\n".join([heading, "", *(f"- {sentence(each)}" for each in details)])

    def choices_at(self, line: int) -> list[tuple[SourceBuild, Row]]:
        """The builds of the kernel that has the line, or else of the nearest."""
        starts = {place.line for each in self.fitting for place in each.kernels.values()}
        start = max((each for each in starts if each <= line + 1), default=min(starts, default=0))
        pairs = [
            (build, kernel)
            for build in self.fitting
            for kernel in build.stored.kernels
            if not starts
            or (kernel.function in build.kernels and build.kernels[kernel.function].line == start)
        ]
        pairs = list({build.stored: (build, kernel) for build, kernel in reversed(pairs)}.values())[::-1]
        return list(zip((build for build, _ in pairs), rows_of([kernel for _, kernel in pairs]), strict=True))

    def _checked_builds(self) -> Iterator[tuple[SourceBuild, CheckedBuild]]:
        return ((each, checked) for each in self.shown if (checked := self.checked.get(each.stored)))

    @cached_property
    def _rows(self) -> dict[tuple[Path, str], Row]:
        groups = groups_of(kernel for each in self.shown for kernel in each.stored.kernels)
        return {(row.kernel.path, row.kernel.function): row for group in groups for row in group}

    def _lenses_of_kernel(self, line: int, builds: list[tuple[SourceBuild, str]]) -> Iterator[Lens]:
        """The figures are those of the first of the builds."""
        build, name = builds[0]
        row = self._rows.get((build.stored.path, name))
        if row is None:
            return
        is_template = len({each for _, each in builds}) > 1
        label = f"{row.name} {row.label}" if is_template else row.label
        if len(row.kernel.blocks) == 1 and row.kernel.blocks[0] not in label:
            label += f" {row.kernel.blocks[0]}"
        checked = self.checked.get(build.stored)
        caveats = [build.standing.value] if build.standing is not Standing.CURRENT else []
        caveats += checked.coverage.get(name, ()) if checked else ()
        figures = figures_text(row.kernel)
        yield Lens(line, figures, "table") if figures else Lens(line, "Compile for its figures", "compile")
        yield Lens(line, " · ".join([label, *self._counts(line, builds), *caveats]), "pick")

    def _counts(self, line: int, builds: list[tuple[SourceBuild, str]]) -> Iterator[str]:
        others = [each for each in self.fitting if any(place.line == line for place in each.kernels.values())]
        current, shown = sum(1 for each in others if each.is_shown), len({each.stored for each, _ in builds})
        if builds[0][0] in self.picked:
            yield f"picked from {counted(len(others), 'build')}"
            return
        if current > 1:
            yield f"newest of {current:,} builds" + (f", {shown} checked" if shown < current else "")
        if len(others) > current:
            yield f"{len(others) - current:,} superseded"


def _names(build: SourceBuild) -> frozenset[str]:
    assert build.stored.summary
    return frozenset(build.stored.summary.kernels)
