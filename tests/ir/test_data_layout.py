"""Sizes, alignments and offsets, against those that opt folds `getelementptr` to."""

import re

import pytest

from tests.support.ir import function_of
from wavelens.ir.data_layout import AMDGPU_LAYOUT

TYPES = [
    *("i1", "i8", "i24", "i64", "i128", "i200", "half", "bfloat", "double", "fp128", "%named", "{}"),
    *(f"ptr addrspace({space})" for space in (0, 3, 7, 8, 9, 20)),
    *("<3 x i32>", "<3 x i8>", "<5 x half>", "<64 x i1>", "<3 x i1>", "<2 x ptr addrspace(3)>"),
    *("[3 x <3 x float>]", "[0 x i64]", "{ i8, i64, i8 }", "<{ i8, i64, <3 x i8> }>", "[2 x %named]"),
]


def measuring(type):
    return f"""
  %s{TYPES.index(type)} = getelementptr {type}, ptr null, i32 1
  store volatile ptr %s{TYPES.index(type)}, ptr %p
  %o{TYPES.index(type)} = getelementptr {{ i8, {type} }}, ptr null, i32 0, i32 1
  store volatile ptr %o{TYPES.index(type)}, ptr %p"""


@pytest.mark.parametrize("layout", [AMDGPU_LAYOUT, "e-p:32:32-i64:32-v128:32:128-a:32", "e"])
def test_layout_agrees_with_llvm(llvm, layout):
    text = f"""target datalayout = "{layout}"
%named = type {{ i16, ptr addrspace(5), i8 }}
define void @f(ptr %p) {{{"".join(map(measuring, TYPES))}
  ret void
}}"""
    folded = llvm.run("opt", "-S", "-passes=instcombine", text=text).stdout
    expected = [int(number or 0) for number in re.findall(r"volatile ptr (?:null|.*?i\d+ (\d+) to)", folded)]
    function = function_of(text)
    ours = function.scope.data_layout
    found = []
    for index in range(len(TYPES)):
        found.append(ours.alloc_size(function.values[f"s{index}"].source_element_type))
        found.append(ours.field_offset(function.values[f"o{index}"].source_element_type, 1))
    assert found == expected


@pytest.mark.parametrize("type", ["%endless", "%opaque", "%missing", "<vscale x 2 x i32>"])
def test_some_types_have_no_size(type):
    function = function_of(
        "%endless = type { i8, %endless }\n%opaque = type opaque\n"
        f"define void @f() {{\n  %slot = alloca {type}\n  ret void\n}}"
    )
    assert function.scope.data_layout.alloc_size(function.values["slot"].allocated_type) is None
