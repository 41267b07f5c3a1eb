local t = require('support')

vim.cmd('autocmd BufWritePre *.ll Wavelens fix')
vim.fn.writefile(vim.fn.readfile('two_fixes.ll'), 'saved.ll')
t.open('saved.ll')
local unused = '%fed = add i32 %n, 1<CR>%new = call i32 @llvm.amdgcn.readlane.i32(i32 %fed, i32 0)'
t.type('/ret void<CR>O' .. unused .. '<Esc>')
local typed = t.text()

-- The cursor, a mark and a fold lie between the two fixes.
t.type('/%middle =<CR>zfjzo0fmmaj0fv')
t.type(':write<CR>')
t.equal(vim.fn.search('readfirstlane', 'nw'), 0)
t.contains(table.concat(vim.fn.readfile('saved.ll'), '\n'), (unused:gsub('<CR>', '\n  ')))
t.equal(vim.api.nvim_win_get_cursor(0), { 4, 8 })
t.equal(vim.api.nvim_buf_get_mark(0, 'a'), { 3, 3 })
t.equal(vim.tbl_map(vim.fn.foldlevel, { 2, 3, 4, 5 }), { 0, 1, 1, 0 })

t.type('u')
t.equal(t.text(), typed)
