from tests.support.engine import findings, fixed
from tests.support.lanes import function_text

RULE = "hoistable-lane-read"


def test_operations_keep_their_flags_and_metadata_and_the_read_its_token():
    def text(*lines):
        return (
            function_text("float @f(float %x)", [*lines, "ret float %r"], "gfx1200") + "!0 = !{float 2.5}\n"
        )

    token = "%token = call token @llvm.experimental.convergence.anchor()"
    bundle = '[ "convergencectrl"(token %token) ]'
    before = text(
        "%third = fmul arcp float %x, 3.0, !fpmath !0",
        "%negated = fneg nnan float %third",
        token,
        f"%r = tail call noundef float @@readlane.f32(float noundef %negated, i32 1) {bundle}",
    )
    assert fixed(before, RULE) == text(
        token,
        f"%r.x = call float @@readlane.f32(float %x, i32 1) {bundle}",
        "%r.third = fmul arcp float %r.x, 3.0, !fpmath !0",
        "%r = fneg nnan float %r.third",
    )


def test_old_versions_read_nothing_but_i32():
    lines = ["%bits = bitcast float %x to i32", "%r = call i32 @@readfirstlane(i32 %bits)", "ret i32 %r"]
    text = function_text("i32 @f(float %x)", lines)
    assert findings(text, RULE, llvm_version=19)
    assert not findings(text, RULE, llvm_version=18)


def test_an_unmangled_callee_stays_so():
    lines = ["%sum = add i32 %x, 1", "%r = call i32 @@readfirstlane(i32 %sum)", "ret i32 %r"]
    assert "readfirstlane(i32 %x)" in fixed(function_text("i32 @f(i32 %x)", lines), RULE)


def test_safe_fixes_never_remove_readfirstlane_of_a_computed_value():
    lines = [
        "%loaded = load i32, ptr addrspace(3) %p",
        "%offset = add i32 %loaded, 4",
        "%a = call i32 @@readfirstlane.i32(i32 %offset)",
        "%scaled = fmul float %u, 2.0",
        "%b = call float @@readfirstlane.f32(float %scaled)",
        "call void @use(i32 %a, float %b)",
        "ret void",
    ]
    text = function_text("void @f(ptr addrspace(3) inreg %p, float inreg %u)", lines, "gfx942")
    assert fixed(text, unsafe=False).count("readfirstlane") == 2
