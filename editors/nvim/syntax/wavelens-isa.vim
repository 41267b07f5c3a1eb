" The machine code that :Wavelens isa shows.
if exists('b:current_syntax')
  finish
endif

syntax match wavelensIsaNumber /-\?\<\%(0x\x\+\|\d\+\%(\.\d\+\)\?\)\>/
syntax match wavelensIsaRegister /\<\%([vsa]\d\+\>\|[vsa]\[\d\+:\d\+\]\|\%(vcc\|exec\)\%(_lo\|_hi\)\?\>\|m0\>\)/
syntax match wavelensIsaOpcode /^  \w\+/
syntax match wavelensIsaLabel /^[^; ].*:$/
syntax match wavelensIsaComment /;.*/

highlight default link wavelensIsaNumber Number
highlight default link wavelensIsaRegister Identifier
highlight default link wavelensIsaOpcode Statement
highlight default link wavelensIsaLabel Function
highlight default link wavelensIsaComment Comment

let b:current_syntax = 'wavelens-isa'
