"""Texts with a marked cursor."""

from tests.support.engine import analyzer_of
from wavelens.text.buffer import advance

CURSOR = "‸"


def at_cursor(marked, **settings):
    """The analyzer, line and column that the editor features take."""
    before, after = marked.split(CURSOR)
    return analyzer_of(before + after, **settings), *advance(0, 0, before)


def with_cursor(text, needle):
    """Puts the cursor where `needle`, which holds the mark, first occurs."""
    assert needle.replace(CURSOR, "") in text
    return text.replace(needle.replace(CURSOR, ""), needle, 1)


def bracketed(analyzer, spans):
    """The lines that hold the spans, with each span in «»."""
    lines = {}
    for span in sorted(spans, reverse=True):
        line = lines.get(span.line, analyzer.document.buffer.line(span.line))
        lines[span.line] = (
            f"{line[: span.column]}«{line[span.column : span.end_column]}»{line[span.end_column :]}"
        )
    return [lines[number].strip() for number in sorted(lines)]


MODULE = """\
; CHECK: %sum = add i32 %n, @table #0 !1
%pair = type { i32, %inner }
%inner = type { i8 }
$shared = comdat any
@table = global ptr blockaddress(@kernel, %exit), comdat($shared)
@shared = global i32 0, comdat

declare void @sink(ptr byval(%pair), i32) #0
declare i32 @llvm.amdgcn.workitem.id.x()

define i32 @kernel(i32 %n, ptr %pair) #0 !dbg !3 {
entry:
  %sum = add i32 %n, %n
    #dbg_value(i32 %sum, !4, !DIExpression(), !5)
    #dbg_value(!DIArgList(i32 %sum, i32 %n), !4,
      !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus), !5)
  %field = getelementptr %pair, ptr %pair, i32 0, i32 1
  call void @"sink"(ptr byval(%pair) @table, i32 %"sum") #0, !dbg !5
  switch i32 %sum, label %exit [
    i32 1, label %exit
  ]
exit: ; preds = %entry
  %result = phi i32 [ %sum, %entry ], [ %sum, %entry ]
  ret i32 %result
}

define i32 @other(i32 %sum) {
exit:
  store ptr blockaddress(@kernel, %exit), ptr @table
  ret i32 %sum
}

attributes #0 = { nounwind }

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!globals = !{!6}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1)
!1 = !DIFile(filename: "!1 @table", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "kernel", file: !01, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "sum", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = !{ptr @table}
"""
"""Has every kind of name, and every kind of place where one can be used."""
