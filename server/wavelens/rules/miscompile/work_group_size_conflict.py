import re
from collections.abc import Iterator
from math import prod

from wavelens.analysis.facts import Facts
from wavelens.analysis.launch import MAX_WORK_GROUP_SIZE, launch_of
from wavelens.ir.locating import header_place
from wavelens.rules.rule import Finding, Severity, function_check

_ATTRIBUTE = "amdgpu-flat-work-group-size"
_RANGE = re.compile(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*")


@function_check(Severity.WARNING, needs=[_ATTRIBUTE])
def work_group_size_conflict(facts: Facts) -> Iterator[Finding]:
    """A function's statements of its work-group size contradict each other, or the hardware.

    llc believes `"amdgpu-flat-work-group-size"` when it shares out registers, and deletes every barrier if
    that says the group is one wave. The runtime launches what `!reqd_work_group_size` asks for. A range that
    is backwards, or goes past 1024, is ignored without a word.

    GPUs: all.

    Not when: the function has no `"amdgpu-flat-work-group-size"`.

    Example:
        define amdgpu_kernel void @tile() "amdgpu-flat-work-group-size"="1,64" !reqd_work_group_size !0 {
          ret void
        }

        !0 = !{i32 16, i32 16, i32 1}
    """
    written = facts.function.attributes.strings.get(_ATTRIBUTE)
    bounds = written and _RANGE.fullmatch(written)
    if not bounds:
        return
    least, most = map(int, bounds.groups())
    attribute, launch = f'`"{_ATTRIBUTE}"="{written}"`', facts.get(launch_of)
    if not 1 <= least <= most <= MAX_WORK_GROUP_SIZE:
        message = f"{attribute} is no range within 1 to {MAX_WORK_GROUP_SIZE}, so llc ignores it"
    elif launch.required_size and not least <= (required := prod(launch.required_size)) <= most:
        message = f"the required work-group size, {required}, is outside {attribute}"
        if most <= (launch.wave_size or 32) < required:
            message += "; llc takes the group for one wave, and deletes its barriers"
    else:
        return
    yield Finding(header_place(facts.function).name, message)
