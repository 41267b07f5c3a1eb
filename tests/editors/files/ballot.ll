; RUN: llc -mtriple=amdgcn -mcpu=gfx1100 < %s
; RUN: llc -mtriple=amdgcn -mcpu=gfx942 < %s

define i32 @vote(i1 %yes) {
  %votes = call i32 @llvm.amdgcn.ballot.i32(i1 %yes)
  ret i32 %votes
}
