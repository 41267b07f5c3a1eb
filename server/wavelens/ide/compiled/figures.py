"""A compiled function's figures in words, alone or before and after a fix."""

from collections.abc import Iterator

from wavelens.amdgpu.machine_code import MachineFunction
from wavelens.ide.summary import counted
from wavelens.text.line_diff import unified_hunks
from wavelens.toolchain.build import Build
from wavelens.toolchain.comparison import Comparison

_ALWAYS_SHOWN = ("instructions", "VGPRs", "SGPRs", "waterfall loops")


def resources_text(build: Build, code: MachineFunction) -> str:
    """For a code lens: `160 VGPRs · 32 SGPRs · no spills · 32,768 B LDS · occupancy 3 (matmul.amdgcn)`."""
    # A narrow pane cuts off the end, so this warning comes first.
    warning = "stale · " if build.is_stale else ""
    return f"{warning}{' · '.join(_resources(code))} ({build.origin})"


def comparison_text(comparison: Comparison) -> str:
    """A sentence or two, for a message."""
    origin, _, before, after = comparison
    if isinstance(after, str):
        return f"{origin} fails {'with or without' if isinstance(before, str) else 'after'} the fix: {after}."
    if isinstance(before, str):
        return f"The fix makes the function compile. Without it, {origin} fails: {before}."
    if _listing(before) == _listing(after):
        return f"{origin} does the same anyway: the machine code is identical with and without the fix."
    old, new = _counts(before), _counts(after)
    changes = [
        f"{name} {was:,} → {now:,}" if was != now else f"{name} {was:,}, unchanged"
        for name, was in old.items()
        if was is not None and (now := new[name]) is not None and (was != now or name in _ALWAYS_SHOWN)
    ]
    return f"With {origin}: {'; '.join(changes)}."


def comparison_diff(comparison: Comparison) -> str:
    """The change in the machine code, as the hunks of a unified diff. Empty if there is none."""
    _, _, before, after = comparison
    if isinstance(before, str) or isinstance(after, str):
        return ""
    return "".join(unified_hunks(_listing(before), _listing(after)))


def _counts(code: MachineFunction) -> dict[str, int | None]:
    resources = code.resources
    return {
        "instructions": len(code.instructions),
        "VGPRs": resources.vgprs,
        "SGPRs": resources.sgprs,
        "waterfall loops": code.waterfall_loops,
        "spilled VGPRs": resources.spilled_vgprs,
        "scratch bytes": resources.scratch_bytes,
        "occupancy": resources.occupancy,
    }


def _listing(code: MachineFunction) -> list[str]:
    return [
        line
        for each in code.instructions
        for line in (*(f"{label}:\n" for label in each.labels), f"  {each.text}\n")
    ]


def _resources(code: MachineFunction) -> Iterator[str]:
    resources = code.resources
    for count, kind in ((resources.vgprs, "VGPR"), (resources.sgprs, "SGPR")):
        yield f"{kind}s unknown" if count is None else counted(count, kind)
    spilled = {"VGPR": resources.spilled_vgprs, "SGPR": resources.spilled_sgprs}
    yield from [f"{counted(count, kind)} spilled" for kind, count in spilled.items() if count] or [
        "no spills"
    ]
    for size, kind in ((resources.scratch_bytes, "scratch"), (resources.lds_bytes, "LDS")):
        if size is not None:
            yield f"{size:,} B {kind}"
    if resources.occupancy is not None:
        at_launch = resources.occupancy_at_launch
        remark = "" if at_launch in (None, resources.occupancy) else f", {at_launch} with its LDS"
        yield f"occupancy {resources.occupancy}{remark}"
    if code.waterfall_loops:
        yield counted(code.waterfall_loops, "waterfall loop")
