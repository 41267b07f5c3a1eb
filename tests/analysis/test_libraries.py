"""Code that was inlined from an installed library is not the author's to change."""

import pytest

from tests.support.engine import analyzer_of
from wavelens.analysis.libraries import is_in_installed_library


@pytest.mark.parametrize(
    ("path", "is_installed"),
    [
        ("/usr/include/rocprim/block/../warp/reduce.hpp", True),
        ("/opt/rocm-7.0.0/include/hipcub/scan.hpp", True),
        ("/usr/include/hip/amd_detail/amd_warp_functions.h", False),
        ("/home/me/project/include/rocprim/reduce.hpp", False),
    ],
)
def test_the_path_of_an_inlined_frame_decides(path, is_installed):
    text = f"""define void @f() {{
  ret void, !dbg !5
}}
!0 = !DIFile(filename: "k.hip", directory: "/home/me")
!1 = !DIFile(filename: "{path}", directory: ".")
!2 = distinct !DISubprogram(name: "f", file: !0, line: 1)
!3 = distinct !DISubprogram(name: "reduce", file: !1, line: 1)
!4 = !DILocation(line: 2, scope: !2)
!5 = !DILocation(line: 3, scope: !3, inlinedAt: !4)
"""
    facts = analyzer_of(text).facts_at(1)
    assert is_in_installed_library(facts.function.instructions[0], facts) == is_installed
