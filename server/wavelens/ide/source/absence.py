"""Says which builds of a source file are not shown, and how to make one."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from wavelens.ide.summary import counted
from wavelens.syntax.cxx_names import source_name
from wavelens.toolchain.builds.of_source import SourceBuild, Standing
from wavelens.toolchain.source_text import SourceText

_MOST_NAMES = 5


def how_to_build(source: Path) -> str:
    if source.suffix.lower() == ".py":
        return (
            "run it once, so that Triton compiles its kernels, or name the folder of its builds with --builds"
        )
    flags = "--target=amdgcn-amd-amdhsa" if source.suffix.lower() == ".cl" else "--offload-device-only"
    return f"add --compile --mcpu=GPU, or write its IR yourself with clang -S -emit-llvm -g {flags}"


def outdated_kernels(builds: Sequence[SourceBuild], text: SourceText) -> dict[str, int]:
    """The line of each kernel that the file still has, and that has only stale builds, by its name."""
    current = {place.function for each in builds if each.is_shown for place in each.kernels.values()}
    stale = {place.function for each in builds for place in each.kernels.values()} - current
    current_lines = {text.line_defining(name) for name in current}
    lines = {name: text.line_defining(name) for name in sorted(stale)}
    return {name: line for name, line in lines.items() if line and line not in current_lines}


def left_out(builds: Sequence[SourceBuild], text: SourceText) -> Iterator[str]:
    """Stale builds pile up as one works, so they are worth a word only where nothing replaces them."""
    if names := [f"`{source_name(name)}`" for name in outdated_kernels(builds, text)]:
        listed = ", ".join(names[:_MOST_NAMES]) + (", and others" if len(names) > _MOST_NAMES else "")
        yield f"not checked, since the source has changed since the last build: {listed}"
    if superseded := Counter(each.standing for each in builds)[Standing.SUPERSEDED]:
        yield f"left out {counted(superseded, 'build')} from before an edit, of kernels that were built again"
