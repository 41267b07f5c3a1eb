import pytest

from tests.wave_model import StepLimit, UndefinedBehavior, Unsupported, assert_same_lanes, run

LANE = {"%lane": range(32)}

TWO_EXITS = """define i32 @f(i32 %lane) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = add i32 %i, 1
  %enough = icmp eq i32 %i, 2
  br i1 %enough, label %exit, label %body
exit:
  %which = phi i32 [ 10, %head ], [ 20, %body ]
  %sum = add i32 %which, %i
  ret i32 %sum
body:
  %mine = icmp eq i32 %i, %lane
  br i1 %mine, label %exit, label %head
}"""


def test_lanes_that_leave_a_loop_wait_for_the_rest():
    result = run(TWO_EXITS, arguments=LANE, mask=15)
    assert result.returned == {0: 20, 1: 21, 2: 12, 3: 12}
    assert result.trace.blocks == [
        *[("%entry", 15), ("%head", 15), ("%body", 15)],
        *[("%head", 14), ("%body", 14), ("%head", 12), ("%exit", 15)],
    ]
    assert result.trace.divergent_values == {"%lane", "%mine", "%which", "%sum"}
    assert result.trace.divergent_uses == {
        *[("%mine", "%lane"), (15, "%mine")],
        *[("%sum", "%which"), ("%sum", "%i"), (12, "%sum")],
    }
    assert result.trace.divergent_branches == {"%body"}
    assert result.trace.seen["%i"] == {0, 1, 2}


def test_an_iteration_waits_for_every_back_edge():
    text = """define void @f(i32 %lane) {
      br label %head
    head:
      %i = phi i32 [ 0, %0 ], [ %next, %head ], [ %next, %slow ]
      %next = add i32 %i, 1
      %key = add i32 %i, %lane
      switch i32 %key, label %exit [
        i32 0, label %head
        i32 1, label %slow
      ]
    slow:
      br label %head
    exit:
      ret void
    }"""
    trace = run(text, arguments=LANE, mask=7).trace
    assert trace.blocks == [
        *[("%0", 7), ("%head", 7), ("%slow", 2), ("%head", 3)],
        *[("%slow", 1), ("%head", 1), ("%exit", 7)],
    ]
    assert "%i" not in trace.divergent_values


def test_phis_read_before_any_is_written():
    text = """define i32 @f() {
      br label %loop
    loop:
      %a = phi i32 [ 1, %0 ], [ %b, %loop ]
      %b = phi i32 [ 2, %0 ], [ %a, %loop ]
      %again = icmp eq i32 %a, 1
      br i1 %again, label %loop, label %exit
    exit:
      ret i32 %b
    }"""
    assert run(text, mask=1).returned == {0: 1}


def test_killed_lanes_are_gone():
    text = """define amdgpu_ps i32 @f(i32 %lane) {
      %odd = trunc i32 %lane to i1
      call void @llvm.amdgcn.kill(i1 %odd)
      %live = call i32 @llvm.amdgcn.ballot.i32(i1 true)
      ret i32 %live
    }"""
    assert run(text, arguments=LANE, mask=15).returned == {1: 10, 3: 10}
    assert run(text, arguments=LANE, mask=5).returned == {}


def test_private_memory_is_per_lane_and_global_memory_is_shared():
    text = """define <2 x i16> @f(i32 %lane, ptr addrspace(1) %out) {
      %slot = alloca [4 x i32], align 4, addrspace(5)
      store i32 %lane, ptr addrspace(5) %slot, align 4
      %flat = addrspacecast ptr addrspace(5) %slot to ptr
      %own = load i16, ptr %flat
      %at = getelementptr inbounds [8 x i16], ptr addrspace(1) %out, i64 1, i32 %lane
      store i16 %own, ptr addrspace(1) %at
      %row = getelementptr i8, ptr addrspace(1) %out, i32 18
      %pair = load <2 x i16>, ptr addrspace(1) %row
      ret <2 x i16> %pair
    }"""
    result = run(text, arguments=[range(32), 4096], mask=6)
    assert result.returned == {1: (1, 2), 2: (1, 2)}
    assert result.stores[2:] == [(1, 1, 4114, 1), (2, 1, 4116, 2)]


def test_reads_decorated_and_numbered_text():
    text = """@lds = external addrspace(3) global [0 x i8]
    define void @other() {
      fence seq_cst
      ret void
    }
    define noundef i32 @"a b"(i32 inreg noundef, ptr align 4 initializes((0, 4)) %"p;q") #0 !dbg !3 { ; {
      %token = call token @llvm.experimental.convergence.entry()
        #dbg_value(i32 %0, !4, !DIExpression(), !5)
      call void @llvm.dbg.value(metadata i32 %0, metadata !4, metadata !DIExpression())
      add nuw i32 %0, 1, !dbg !5 ; becomes %2 [
      br label %3, !llvm.loop !6
      %7 = tail call i32 @llvm.amdgcn.readfirstlane(i32 noundef %2) #1 [ "convergencectrl"(token %token) ]
      store i32 %7, ptr addrspace(3) @lds, align 4, !tbaa !7
      mul i32 %7, 2
      br label %"last"
    last:  ; preds = %3
      %"35" = phi i32 [ %8, %3 ], !dbg !5
      ret i32 %"35"
    }
    """
    result = run(text.replace("\n", "\r\n"), "a b", [4], mask=1)
    assert result.returned == {0: 10}
    assert set(result.trace.seen) == {"%0", '%"p;q"', "%token", "%2", "%7", "%8", '%"35"'}


@pytest.mark.parametrize(
    ("statement", "error", "message"),
    [
        ("%r = atomicrmw add ptr null, i32 1 monotonic", Unsupported, "line 2: instruction 'atomicrmw'"),
        ("%r = call i32 @llvm.amdgcn.s.getreg(i32 1)", Unsupported, "line 2: intrinsic"),
        ("%r = call i32 @llvm.amdgcn.permlane16.swap(i32 1)", Unsupported, "line 2: intrinsic"),
        ('%r = call i32 asm "", "=v"()', Unsupported, "inline assembly"),
        ("%r = load { i32 }, ptr null", Unsupported, "type"),
        ("load i8, ptr getelementptr (i8, ptr addrspace(0) null, i32 1)", Unsupported, "constant expr"),
        ("%r = add i32 %nowhere, 1", Unsupported, "%nowhere is undefined"),
        ("unreachable", UndefinedBehavior, "unreachable"),
        ("br i1 poison, label %1, label %1", UndefinedBehavior, "branch on poison"),
        ("br label %1\nbr label %1", StepLimit, "50 blocks"),
    ],
)
def test_errors(statement, error, message):
    with pytest.raises(error, match=message):
        run(f"define void @f() {{\n{statement}\nret void\n}}", max_blocks=50)


def test_random_arguments_are_uniform_where_the_convention_says():
    text = "define {} void @f(i32 inreg %s, <2 x float> %v) {{\nret void\n}}"
    assert run(text.format("amdgpu_ps")).trace.divergent_values == {"%v"}
    assert run(text.format("amdgpu_kernel")).trace.divergent_values == set()


def returning(operation):
    return f"""define i32 @f(i32 %v, ptr %p) {{
      %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
      %index = xor i32 %lane, 1
      {operation}
      ret i32 %r
    }}"""


SHUFFLE = "%r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v, i32 %index)"
DPP = "%r = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %v, i32 {}, i32 15, i32 15, i1 true)"
COPY = "%r = add i32 %v, 0"


def test_poison_may_become_anything():
    assert assert_same_lanes(returning(SHUFFLE), returning(DPP.format(177)), 32) > 128


@pytest.mark.parametrize(
    ("before", "after", "wave_size", "message"),
    [
        (SHUFFLE, DPP.format(78), 32, "lane 0 .* return"),
        (SHUFFLE, DPP.format(177), 64, "lane 33 .* return"),  # mbcnt.lo alone is no lane id in wave64
        (DPP.format(177), SHUFFLE, 32, r"\(0,\) became \(None,\)"),
        (COPY, f"{COPY}\n%q = udiv i32 1, %lane", 32, "new undefined behaviour"),
        (f"{COPY}\nstore i32 1, ptr %p", COPY, 32, "store to"),
        (f"{COPY}\ncall void @use(i32 %v)", f"{COPY}\ncall void @use(i32 %lane)", 32, "call to @use"),
        ("%r = add i32 %v, poison", COPY, 32, "vacuous"),
        ("%r = udiv i32 %v, 0", COPY, 32, "vacuous"),
    ],
)
def test_wrong_rewrites_are_caught(before, after, wave_size, message):
    with pytest.raises(AssertionError, match=message):
        assert_same_lanes(returning(before), returning(after), wave_size)
