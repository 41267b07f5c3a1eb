import pytest

from tests.support.engine import analyzer_of

MODULE = """\
%pair = type { i32, i32 }
@cell = global %pair zeroinitializer
define i32 @first() !note !0 {
  %both = load %pair, ptr @cell
  %one = extractvalue %pair %both, 0
  ret i32 %one
}
!0 = !{}
"""


@pytest.mark.parametrize("name", ["%pair", "@cell", "%both", "%one", "!0"])
def test_a_definition_that_lost_its_equals_sign_gives_one_error(name):
    results = analyzer_of(MODULE.replace(f"{name} =", name)).results()
    assert [each.message for each in results] == ["expected `=` after this name"]
