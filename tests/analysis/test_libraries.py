"""Code that was inlined from an installed library is not the author's to change."""

import pytest

from tests.analysis.memory.kernels import access, kernel, messages

OWN = "/home/me/k.hip"
ROCPRIM = "/usr/include/rocprim/block/../warp/reduce.hpp"
HIP = "/usr/include/hip/amd_detail/amd_warp_functions.h"


def inlined(paths):
    """Debug information in which !0 is inlined through these files, innermost first."""
    lines = []
    for at, path in enumerate(paths):
        caller = f", inlinedAt: !{at + 1}" if at + 1 < len(paths) else ""
        lines.append(f"!{at} = !DILocation(line: 2, scope: !1{at}{caller})")
        lines.append(f'!1{at} = distinct !DISubprogram(name: "f", file: !2{at}, line: 1)')
        lines.append(f'!2{at} = !DIFile(filename: "{path}", directory: ".")')
    return "\n".join(lines)


@pytest.mark.parametrize(
    ("paths", "is_own"),
    [
        ([ROCPRIM, OWN], False),
        (["/opt/rocm-7.0.0/include/hipcub/scan.hpp", OWN], False),
        ([HIP, ROCPRIM, OWN], False),
        ([HIP, OWN], True),
        ([OWN, ROCPRIM, OWN], True),
        (["/home/me/include/rocprim/reduce.hpp", OWN], True),
    ],
)
def test_a_conflict_is_reported_only_in_the_author_s_own_code(paths, is_own):
    text = kernel(f"%at = shl i32 %id, 7; {access('load', 4)}, !dbg !0", after=inlined(paths))
    assert bool(messages(text)) == is_own
