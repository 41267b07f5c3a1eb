import pytest

from tests.support.engine import fixed


@pytest.mark.parametrize(
    ("rule", "before", "after"),
    [
        (
            "reciprocal-of-sqrt",
            "%s = call fast float @llvm.sqrt.f32(float %x)\n"
            "%r = tail call contract noundef float @llvm.amdgcn.rcp.f32(float %s)",
            "%r = tail call afn arcp nnan nsz reassoc contract noundef float @llvm.amdgcn.rsq.f32(float %x)",
        ),
        (
            "needless-legacy-multiply",
            "%r = call nnan float @llvm.amdgcn.fma.legacy(float -0.0, float %x, float %y)",
            "%r = fadd nnan float %y, 0.000000e+00",
        ),
        (
            "generic-equivalent",
            "%r = call i1 @llvm.amdgcn.class.f32(float %x, i32 1027)",
            "%r = call i1 @llvm.is.fpclass.f32(float %x, i32 3)",
        ),
        (
            "generic-equivalent",
            "%r = call i1 @llvm.amdgcn.class.f32(float undef, i32 %i)",
            "%r.classes = and i32 %i, 1023\n%r = icmp ne i32 %r.classes, 0",
        ),
        (
            "packing-of-halves",
            "%a = fpext half %g to float\n%b = fpext half %h to float\n"
            "%r = call <2 x half> @llvm.amdgcn.cvt.pkrtz(float %a, float %b)",
            "%r.low = insertelement <2 x half> poison, half %g, i64 0\n"
            "%r = insertelement <2 x half> %r.low, half %h, i64 1",
        ),
        (
            "fmed3-operand-order",
            "%r = call float @llvm.amdgcn.fmed3.f32(float 1.0, float noundef %x, float %y)",
            "%r = call float @llvm.amdgcn.fmed3.f32(float noundef %x, float 1.0, float %y)",
        ),
    ],
)
def test_fix(rule, before, after):
    template = "define void @f(float %x, float %y, half %g, half %h, i32 %i) {{\n{}\nret void\n}}\n"
    assert fixed(template.format(before), rule) == template.format(after)
