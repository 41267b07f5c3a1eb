-- Labels and top-level lines start in column 1, and instructions are indented, as LLVM prints them.
if vim.b.did_indent then
  return
end
vim.b.did_indent = true

vim.bo.expandtab, vim.bo.shiftwidth = true, 2
vim.bo.indentexpr = "v:lua.require'wavelens.indent'.of_line(v:lnum)"
vim.bo.indentkeys = 'o,O,0},0],<:>,!^F'
vim.b.undo_indent = 'setlocal expandtab< shiftwidth< indentexpr< indentkeys<'
