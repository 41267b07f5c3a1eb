"""The table of builds: a row for each, grouped by kernel, with what tells it from the others."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from wavelens.ide.summary import counted
from wavelens.syntax.cxx_names import source_name
from wavelens.toolchain.builds.stored import Kernel

LIMITS = {
    "vgprs": "VGPRs",
    "sgprs": "SGPRs",
    "lds": "LDS",
    "launch_bounds": "launch bounds",
    "hardware": "hardware",
}

_HASH = re.compile(r"[A-Z2-7]{52}|[0-9a-f]{64}|[-\w]{43}")
_HASH_LENGTH_SHOWN = 8
_MOST_NAMES = 4
_HEADER = ("build", "GPU", "VGPRs", "SGPRs", "spilled", "LDS", "occupancy", "limited by", "differences")
_NUMBER_COLUMNS = range(2, 7)


class Row(NamedTuple):
    kernel: Kernel
    differences: str
    """From the other builds of its kernel, apart from the GPU."""
    is_ambiguous: bool
    """Whether any two builds of its kernel have the same GPU and differences."""

    @property
    def name(self) -> str:
        return source_name(self.kernel.function)

    @property
    def origin(self) -> str:
        """Triton names a build by its folder, and anyone else by its file."""
        path = self.kernel.path
        if path.suffix == ".ll":
            return path.name
        name = path.parent.name
        return name[:_HASH_LENGTH_SHOWN] if _HASH.fullmatch(name) else name

    @property
    def label(self) -> str:
        """Such as `gfx942 num_warps=4 128×128×32`."""
        if self.is_ambiguous and (self.kernel.mcpu or "") in self.origin:
            return f"{self.origin} {self.differences}".rstrip()
        parts = self.kernel.mcpu, self.differences, self.origin if self.is_ambiguous else ""
        return " ".join(filter(None, parts))


def groups_of(kernels: Iterable[Kernel]) -> list[list[Row]]:
    """In the order of their files and lines. Each keeps its builds in the order given."""
    groups = defaultdict(list)
    for each in kernels:
        groups[each.place.path if each.place else "", each.function].append(each)
    ordered = sorted(groups, key=lambda key: (key[0], min(map(_line_of, groups[key])), key[1]))
    return [rows_of(groups[key]) for key in ordered]


def rows_of(builds: Sequence[Kernel]) -> list[Row]:
    """For the builds of one kernel."""
    variations = _Variations(builds)
    differences = [" ".join(variations.of(each)) for each in builds]
    is_ambiguous = len(set(zip((each.mcpu for each in builds), differences, strict=True))) < len(builds)
    return [Row(each, text, is_ambiguous) for each, text in zip(builds, differences, strict=True)]


def figures_text(kernel: Kernel) -> str:
    """`258 VGPRs · no spills · 32,768 B LDS · occupancy 1 (VGPRs)`. Empty if it has no machine code."""
    resources, parts = kernel.resources, []
    if resources.vgprs is not None:
        parts.append(counted(resources.vgprs, "VGPR"))
    if resources.spilled_vgprs is not None:
        parts.append(f"{resources.spilled_vgprs:,} spilled" if resources.spilled_vgprs else "no spills")
    if resources.lds_bytes is not None:
        parts.append(f"{resources.lds_bytes:,} B LDS")
    if resources.waves is not None:
        limit = f" (limited by {LIMITS[kernel.limited_by]})" if kernel.limited_by else ""
        parts.append(f"occupancy {resources.waves}{'' if kernel.limited_by == 'hardware' else limit}")
    return " · ".join(parts)


def table_lines(
    groups: list[list[Row]], source_of: Callable[[Kernel], tuple[str, int] | None] = lambda _: None
) -> Iterator[tuple[str, bool]]:
    """As plain text. Each line comes with whether it is a heading."""
    cells = [[_cells(row) for row in group] for group in groups]
    columns = zip(_HEADER, *(each for group in cells for each in group), strict=True)
    widths = [max(map(len, column)) for column in columns]

    def aligned(row: tuple[str, ...]) -> str:
        padded = (
            cell.rjust(width) if index in _NUMBER_COLUMNS else cell.ljust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        return f"  {'  '.join(padded)}".rstrip()

    yield aligned(_HEADER), False
    for group, rows in zip(groups, cells, strict=True):
        source = source_of(group[0].kernel)
        yield (
            "  ".join([group[0].name, *([f"{source[0]}:{source[1]}"] if source else []), *_shared(group)]),
            True,
        )
        yield from ((aligned(row), False) for row in rows)
    builds = {row.kernel.path for group in groups for row in group}
    yield f"{counted(len(builds), 'build')} of {counted(len(groups), 'kernel')}.", False


def _shared(group: list[Row]) -> Iterator[str]:
    """The choices that an author makes most often, where all the builds agree."""
    first = group[0].kernel
    if first.blocks and all(row.kernel.blocks == first.blocks for row in group):
        yield ",".join(first.blocks)
    for name in ("num_warps", "num_stages"):
        if name in first.options and all(
            row.kernel.options.get(name) == first.options[name] for row in group
        ):
            yield f"{name}={first.options[name]}"


def _cells(row: Row) -> tuple[str, ...]:
    kernel, resources = row.kernel, row.kernel.resources
    counts = resources.vgprs, resources.sgprs, resources.spilled_vgprs, resources.lds_bytes, resources.waves
    figures = ("?" if each is None else f"{each:,}" for each in counts)
    limit = LIMITS[kernel.limited_by] if kernel.limited_by else "?"
    return row.origin, kernel.mcpu or "?", *figures, limit, row.differences


def _line_of(kernel: Kernel) -> int:
    return kernel.place.line if kernel.place else 0


class _Variations:
    """What is not the same in all the builds of a kernel."""

    def __init__(self, builds: Sequence[Kernel]) -> None:
        arguments = [each for build in builds for each in build.arguments if each.name]
        self._options = _varying(pair for build in builds for pair in build.options.items())
        self._has_other_blocks = len({each.blocks for each in builds if each.blocks}) > 1
        self._types = _varying((each.name, each.type) for each in arguments)
        self._alignments = _varying((each.name, each.divisibility) for each in arguments)
        self._names = list(dict.fromkeys(each.name for each in arguments if each.name))

    def of(self, build: Kernel) -> Iterator[str]:
        if self._has_other_blocks and build.blocks:
            yield ",".join(build.blocks)
        yield from (f"{name}={value}" for name, value in build.options.items() if name in self._options)
        arguments = {each.name: each for each in build.arguments if each.name}
        groups = defaultdict(list)
        for name in self._names if arguments else ():
            # Triton turns an argument that is 1 or None into a constant.
            if (argument := arguments.get(name)) is None:
                groups["constant"].append(name)
            elif name in self._types:
                groups[argument.type or "descriptor"].append(name)
            if argument and name in self._alignments and argument.divisibility == 1:
                groups["unaligned"].append(name)
        for kind, names in groups.items():
            yield f"{kind}({','.join(names[:_MOST_NAMES])}{',…' if len(names) > _MOST_NAMES else ''})"


def _varying(pairs: Iterable[tuple[str | None, object]]) -> set[str | None]:
    return {name for name, count in Counter(name for name, _ in set(pairs)).items() if count > 1}
