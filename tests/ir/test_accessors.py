from tests.support.ir import function_of
from wavelens.ir.constants import ConstantExpression
from wavelens.syntax import types

TEXT = """
@lds = internal addrspace(3) global [64 x float] poison, align 16
@table = external constant i32
@pair = constant { i32, i8 } { i32 7, i8 1 }
declare noundef i32 @printf(ptr nonnull, ...) nounwind

define void @f(ptr %p, i32 %n) {
  %one = alloca i64, align 8, addrspace(5)
  %four = alloca i64, i32 4, addrspace(5)
  %some = alloca i64, i32 %n, align 128, addrspace(5)
  %at = getelementptr inbounds [4 x i16], ptr %p, i32 0, i32 %n
  %old = cmpxchg ptr %p, i32 0, i32 1 syncscope("agent") acq_rel monotonic, align 4
  %won = extractvalue { i32, i1 } %old, 1
  %x = load float, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @lds, i32 16), align 4, !note !0
  %y = load atomic i32, ptr %p seq_cst, align 64
  %asm = tail call i32 asm sideeffect "s_nop 0\\0As_barrier", "=s"()
  %a = call i32 (ptr, ...) @printf(ptr %p, i32 1)
  %b = call i32 (ptr, ...) @printf(ptr %at, i32 22)
  ret void
}
!0 = !{!"text", i32 3}
"""


def test_memory_instructions(llvm):
    assert llvm.complaint(TEXT) is None
    values = function_of(TEXT).values
    slots = [values[name] for name in ("one", "four", "some")]
    assert [(each.allocated_count, each.alignment) for each in slots] == [(1, 8), (4, None), (None, 128)]
    assert slots[0].allocated_type is types.I64
    assert values["at"].source_element_type is types.array(4, types.I16)
    assert values["x"].source_element_type is None
    atomics = [values[name] for name in ("old", "y", "x")]
    assert [(each.ordering, each.failure_ordering, each.sync_scope) for each in atomics] == [
        ("acq_rel", "monotonic", "agent"),
        ("seq_cst", None, ""),
        (None, None, ""),
    ]
    assert list(values["won"].indices) == [1]


def test_constant_expressions_and_metadata():
    function = function_of(TEXT)
    load = function.values["x"]
    address = load.operands[0].value
    assert isinstance(address, ConstantExpression)
    base, offset = address.operands
    assert (address.source_element_type, base.name, offset.value) == (types.I8, "lds", 16)
    assert load.attachments == {"note": "!0"}
    assert function.scope.metadata_text("!0") == '!{!"text", i32 3}'
    assert function.scope.metadata_text("!1") is None


def test_calls():
    values = function_of(TEXT).values
    asm = values["asm"].inline_asm
    assert (asm.template, asm.constraints, asm.flags) == ("s_nop 0\ns_barrier", "=s", ("sideeffect",))
    assert (values["asm"].tail_marker, values["a"].tail_marker) == ("tail", None)
    assert values["a"].signature is values["b"].signature
    printf = values["a"].prototype
    assert printf.type is values["a"].signature.function_type
    assert printf.is_declaration
    assert "nonnull" in printf.parameter_attributes(0)
    assert "noundef" in printf.return_attributes


def test_global_variables():
    scope = function_of(TEXT).scope
    lds, table, pair = map(scope.variable, ("lds", "table", "pair"))
    assert (lds.value_type.text, lds.address_space, lds.alignment) == ("[64 x float]", 3, 16)
    assert (lds.linkage, lds.is_constant, lds.initializer.text) == ("internal", False, "poison")
    assert (table.address_space, table.alignment, table.initializer) == (0, None, None)
    assert [each.value for each in pair.initializer.operands] == [7, 1]
    assert scope.variable("f") is None
