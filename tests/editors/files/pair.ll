; wavelens: mcpu=gfx942

define i32 @src(i32 %x) {
  %half = sdiv i32 %x, 2
  ret i32 %half
}

define i32 @tgt(i32 %x) {
  %half = ashr i32 %x, 1
  ret i32 %half
}
