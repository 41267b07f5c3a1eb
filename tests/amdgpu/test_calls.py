import pytest

from tests.support.ir import function_of
from wavelens.amdgpu.calls import called_intrinsic, intrinsic_of


@pytest.mark.parametrize(
    ("callee", "name"),
    [
        ("llvm.amdgcn.readlane.i32", "readlane"),
        ("llvm.amdgcn.sqrt.f32", "sqrt"),
        ("llvm.amdgcn.no.such.thing", None),
        ("llvm.sqrt.v2f16", "llvm.sqrt"),
        ("llvm.sqrt", "llvm.sqrt"),
        ("llvm.memcpy.p0.p1.i64", "llvm.memcpy"),
        ("llvm.memcpy.inline.p0.p1.i64", "llvm.memcpy.inline"),
        ("llvm.convert.from.fp16.f32", "llvm.convert.from.fp16"),
        ("llvm.ssa.copy.s_my.struct", "llvm.ssa.copy"),
        ("sqrt.f32", None),
    ],
)
def test_a_call_is_named_without_its_types(callee, name):
    [call] = function_of(f"define void @f() {{\n  call void @{callee}()\n  ret void\n}}\n").calls
    assert called_intrinsic(call) == name
    assert intrinsic_of(call) == (name if ".amdgcn." in callee else None)
