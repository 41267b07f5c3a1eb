local t = require('support')

t.open('new.ll')
local wanted = vim.fn.readfile('typed.ll')
t.type('i' .. table.concat(vim.tbl_map(vim.trim, wanted), '<CR>') .. '<Esc>')
t.equal(t.text(), table.concat(wanted, '\n'))
t.wait_for('a hint', function()
  return t.hints()[1] == 'divergent'
end)
t.equal(vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR }), {})

-- What is typed in full comes first, although hundreds of nearer names hold it too.
local lines = { 'define i32 @long(i32 %5) {', 'entry:' }
for number = 5000, 5400 do
  table.insert(lines, ('  %%%d = add i32 1, 1'):format(number))
end
vim.fn.writefile(vim.list_extend(lines, { '}' }), 'long.ll')
t.open('long.ll')
local offered
vim.keymap.set('i', '<F2>', function()
  offered = t.wait_for('completions', function()
    return vim.fn.complete_info({ 'items' }).items[1]
  end)
end)
t.type('GOret i32 %5<C-x><C-o><F2><CR>; next<Esc>')
t.equal(offered.word, '%5')
t.equal(vim.api.nvim_buf_get_lines(0, -4, -1, true), { '  ret i32 %5', '  ; next', '}' })

-- CHECK lines keep their column, as they are typed and when the function is indented afresh.
vim.cmd('enew! | setfiletype llvm')
vim.api.nvim_buf_set_lines(0, 0, -1, true, { 'define void @f() {', 'ret void', '}' })
t.type('o<C-u>; CHECK-LABEL: f:<CR>; CHECK: {<CR>; CHECK-NEXT: s_endpgm<Esc>gg=G')
t.equal(t.text(), 'define void @f() {\n; CHECK-LABEL: f:\n; CHECK: {\n; CHECK-NEXT: s_endpgm\n  ret void\n}')
