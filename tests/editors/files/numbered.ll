define i32 @numbered(i32 %0) {
start:
  br label %7

7:                                                ; preds = %start
  %9 = add i32 %0, 1
  br label %end

end:                                              ; preds = %7
  ret i32 %9
}
