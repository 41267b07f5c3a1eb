; A two-dimensional tile goes to LDS and back. Descriptor groups 2 and 3 are
; unused, so both transfers have a shorter form.
; wavelens: mcpu=gfx1250

define amdgpu_kernel void @copy_tile(<4 x i32> %source, <4 x i32> %destination, <8 x i32> %shape) {
entry:
  call void @llvm.amdgcn.tensor.load.to.lds(<4 x i32> %source, <8 x i32> %shape, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, i32 0)
  call void @llvm.amdgcn.s.wait.tensorcnt(i16 0)
  call void @llvm.amdgcn.tensor.store.from.lds(<4 x i32> %destination, <8 x i32> %shape, <4 x i32> zeroinitializer, <4 x i32> zeroinitializer, i32 0)
  ret void
}

declare void @llvm.amdgcn.tensor.load.to.lds(<4 x i32>, <8 x i32>, <4 x i32>, <4 x i32>, i32 immarg)
declare void @llvm.amdgcn.tensor.store.from.lds(<4 x i32>, <8 x i32>, <4 x i32>, <4 x i32>, i32 immarg)
declare void @llvm.amdgcn.s.wait.tensorcnt(i16 immarg)
