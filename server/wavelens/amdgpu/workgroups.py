"""The shape of a work-group, as users write it."""

import re

WorkgroupSize = tuple[int, int, int]

_MAX_WORK_ITEMS = 1024


def parse_workgroup_size(text: str) -> WorkgroupSize:
    """Reads `X[,Y[,Z]]`. The message of its ValueError is for the user."""
    parts = text.split(",")
    if len(parts) > 3 or not all(re.fullmatch(r"\s*[0-9]{1,9}\s*", part) for part in parts):
        raise ValueError(f"expected X[,Y[,Z]], such as 256 or 16,16, not {text!r}")
    x, y, z = (*map(int, parts), 1, 1)[:3]
    if not 1 <= x * y * z <= _MAX_WORK_ITEMS:
        raise ValueError(f"a work-group has 1 to {_MAX_WORK_ITEMS} work-items, not {x * y * z}")
    return x, y, z
