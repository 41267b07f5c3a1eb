import pytest

from tests.support.engine import analyzer_of, fixed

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


@pytest.mark.parametrize(
    "call",
    [
        "%T @llvm.amdgcn.wavefrontsize()",
        "%T @llvm.amdgcn.mbcnt.hi(i32 -1, i32 0)",
        "i32 @llvm.amdgcn.mbcnt.hi(i32 -1, %T poison)",
    ],
)
def test_a_named_type_in_place_of_a_number_gets_no_combine(call, caplog):
    text = f"%T = type {{ i32 }}\ndefine void @f() {{\n  %r = call {call}\n  ret void\n}}\n"
    assert not [each for each in analyzer_of(text, mcpu="gfx1100").results() if each.fix]
    assert not caplog.records


def test_a_function_with_a_broken_header_gets_no_fix():
    text = "define void @f(ptr %g, i32 {}) {{\n  %n = call i32 @llvm.amdgcn.wavefrontsize()\n"
    text += "  call void %g(i32 %n)\n  ret void\n}}\n"
    whole, broken = (analyzer_of(text.format(each), mcpu="gfx942").results() for each in ("%x", "65"))
    assert any(each.fix for each in whole)
    assert not any(each.fix for each in broken)


def test_a_new_declaration_does_not_land_inside_a_broken_namesake():
    broken = "define void @f(ptr 65) {\n  ret void\n}\n"
    whole = "define void @f(ptr %g) {\n  call void %g()\n  ret void\n}\n"
    after = fixed(broken + whole, "waterfall-loop", mcpu="gfx942")
    assert "declare ptr @llvm.amdgcn.readfirstlane" in after
    assert after.startswith(broken)
