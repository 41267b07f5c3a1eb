from tests.support.engine import findings, fixed

FUNCTION = """define amdgpu_ps i32 @f(i32 inreg %u) {
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %u, i32 0)
  ret i32 %r
}
"""


def summary(text):
    return [(each.span.line + 1, each.rule.name) for each in findings(text)]


def test_split_file_parts_are_modules_of_their_own():
    text = f"; RUN: split-file %s %t\n;--- a.ll\n{FUNCTION};--- notes.txt\nnot IR {{\n;--- b.ll\n{FUNCTION}"
    assert summary(text) == [(4, "uniform-lane-read"), (11, "uniform-lane-read")]
    assert "readlane" not in fixed(text)


def test_a_part_does_not_see_the_globals_of_another():
    text = ";--- a.ll\n@g = global i32 0\n;--- b.ll\n@h = global ptr @g\n"
    assert [line for line, _ in summary(text)] == [4]


def test_each_part_has_its_own_target():
    text = f';--- a.ll\ntarget triple = "x86_64"\n{FUNCTION};--- b.ll\n{FUNCTION}'
    assert summary(text) == [(9, "uniform-lane-read")]


def test_dumps_of_a_real_pipeline_have_no_errors(llvm):
    source = """%pair = type { i32, i32 }
@g = addrspace(1) global %pair zeroinitializer
declare void @use(i32)
define void @count(i32 %n) nounwind {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr %pair, ptr addrspace(1) @g, i32 %i, i32 1
  %x = load i32, ptr addrspace(1) %at, !range !0
  call void @use(i32 %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
!0 = !{i32 0, i32 9}
"""
    flags = ("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1100", "-print-after-all")
    for tool, *more in (("opt", "-O1", "-disable-output"), ("llc", "-filetype=null")):
        dump = llvm.run(tool, *flags, *more, text=source).stderr
        assert dump.count("define void @count") > 10
        # Both pipelines have loop passes, whose dumps get one note.
        assert [rule for _, rule in summary(dump)] == ["unanalysed-text"]
