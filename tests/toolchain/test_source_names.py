from pathlib import Path

from tests.support.engine import analyzer_of
from wavelens.analysis.author_names import SourceNames
from wavelens.engine.settings import Settings
from wavelens.ir.kernel_names import SourceArgument
from wavelens.toolchain.triton_cache import with_cached_launch
from wavelens.toolchain.triton_ir import block_shapes_in, names_in

IR = """define amdgpu_kernel void @k(ptr addrspace(1) %0, i32 %1, ptr addrspace(1) %2) !dbg !2 {
  %4 = mul i32 %1, 4, !dbg !3
  %5 = add i32 %4, 1, !dbg !3
  %6 = getelementptr i32, ptr addrspace(1) %0, i32 %5, !dbg !4
  %7 = load i32, ptr addrspace(1) %6, !dbg !5
  ret void
}
!1 = !DIFile(filename: "k.py", directory: "/src")
!2 = distinct !DISubprogram(name: "k", file: !1, line: 1)
!3 = !DILocation(line: 2, column: 9, scope: !2)
!4 = !DILocation(line: 3, column: 20, scope: !2)
!5 = !DILocation(line: 3, column: 12, scope: !2)
"""
TTGIR = """#loc = loc("/src/k.py":1:1)
  tt.func public @k(%T: !tt.ptr<i32> {tt.divisibility = 16 : i32} loc("T"(#loc)), %n: i32 loc("n"(#loc))) {
    %i = arith.muli %n, %c4 : i32 loc(#loc4)
    %i_0 = arith.addi %i, %c1 : i32 loc(#loc4)
    %page = tt.addptr %T, %i_0 : !tt.ptr<i32>, i32 loc(#loc5)
    %page_1 = tt.load %page : !tt.ptr<i32> loc(#loc6)
#loc1 = loc("/src/k.py":2:9)
#loc2 = loc("/src/k.py":3:20)
#loc3 = loc("/src/k.py":3:12)
#loc4 = loc("i"(#loc1))
#loc5 = loc("page"(#loc2))
#loc6 = loc("page"(#loc3))
"""
METADATA = '{"target": {"backend": "hip", "arch": "gfx942", "warp_size": 64}, "num_warps": 1, "shared": 0}'


def test_triton_names_arguments_and_the_values_that_variables_get(wavelens):
    Path("k.ttgir").write_text(TTGIR)
    Path("k.json").write_text(METADATA)
    settings, _ = with_cached_launch(Settings(), Path("k.llir"))
    facts = analyzer_of(IR, cached_launch=settings.cached_launch).facts_at(0)
    names = facts.get(SourceNames)
    assert names.in_message("%0 %1 %2 %4 %5 %6 %7 %99") == "T n %2 %4 i %6 page %99"
    assert [names.about(each) for each in facts.function.arguments] == [
        ("T", "*i32", 16),
        ("n", "i32", 1),
        SourceArgument(),
    ]
    assert names.argument_named("n") is facts.function.arguments[1]


def test_arguments_after_a_tensor_descriptor_are_not_named():
    text = TTGIR.replace("%n: i32", '%d: !tt.tensordesc<tensor<8xf32>> loc("d"(#loc)), %n: i32')
    assert [each.name for each in names_in(text).arguments] == ["T"]


def test_block_shapes_come_from_products_or_else_from_accesses():
    load = "%x = tt.load %p, %m : tensor<128x64x!tt.ptr<f16>, #blocked> loc(#loc)\n"
    dot = "%d = tt.dot %a, %b, %c : tensor<128x64xf16, #op<{i = 0}>> * tensor<64x256xf16, #op>\n"
    assert (block_shapes_in(load), block_shapes_in(load + dot)) == (("128×64",), ("128×256×64",))


def test_debug_records_and_opencl_metadata_name_values():
    text = """define amdgpu_kernel void @k(i32 %0, i32 %1, i32 %2) !kernel_arg_name !9 {
  %4 = alloca i32, addrspace(5)
  store i32 %1, ptr addrspace(5) %4
    #dbg_declare(ptr addrspace(5) %4, !2, !DIExpression(), !7)
    #dbg_value(i32 %0, !1, !DIExpression(DW_OP_constu, 1, DW_OP_swap, DW_OP_xderef), !7)
  %5 = load i32, ptr addrspace(5) %4
  %6 = add i32 %5, 1
    #dbg_value(i32 %6, !3, !DIExpression(DW_OP_plus_uconst, 8, DW_OP_stack_value), !7)
  ret void
}
!1 = !DILocalVariable(name: "rows", arg: 1)
!2 = !DILocalVariable(name: "columns", arg: 2)
!3 = !DILocalVariable(name: "later")
!9 = !{!"a", !"b", !"depth"}
"""
    names = analyzer_of(text).facts_at(0).get(SourceNames)
    assert names.in_message("%0 %1 %2 %5 %6") == "rows columns depth columns %6"
