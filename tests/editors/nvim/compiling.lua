local t = require('support')

-- A project's settings must not choose the program.
vim.lsp.config('wavelens', {
  settings = { wavelens = { llc = { path = '/no/such/llc' } } },
  init_options = { llc = { path = 'llc-22', compileOnSave = true } },
})
vim.fn.writefile(vim.fn.readfile('rejected.ll'), 'compiled.ll')
t.open('compiled.ll')
t.type(':write<CR>')
t.equal(t.wait_for_diagnostic('compiler-error').lnum, 3)

t.type(':%s/llvm.sin/llvm.fabs/<CR>:Wavelens isa<CR>')
t.side_window('v_mul_f64')
t.wait_for_no_diagnostic('compiler-error')
t.contains(table.remove(t.notifications), 'VGPRs')

t.type('<C-w>o')
t.open('two_fixes.ll')
t.type(':Wavelens target gfx942<CR>/readfirstlane<CR>')
t.act('fix buys')
t.wait_for('the comparison', function()
  return t.notifications[#t.notifications]:find('llc 22')
end)

-- One window holds the latest comparison, and names its fix.
t.open(vim.env.EXAMPLES .. '/row_share.ll')
t.wait_for('the findings', function()
  return #vim.diagnostic.get(0) > 1
end)
for _, line in ipairs({ 12, 13 }) do
  t.type(line .. 'G')
  t.act('fix buys')
  t.side_window(('Line %d, '):format(line))
end
t.equal(vim.fn.winnr('$'), 2)

-- A lens opens the view at its own function, and the view outlives the server.
t.type('<C-w>o')
local kernel = 'define amdgpu_kernel void @%s() {\n  ret void\n}\n'
vim.fn.writefile(vim.split(kernel:format('first') .. kernel:format('second'), '\n'), 'several.ll')
t.open('several.ll')
t.type(':Wavelens compile<CR>')
t.contains(t.notification('Choose a GPU'), ':Wavelens target')
t.type(':Wavelens target gfx942<CR>:Wavelens compile<CR>')
t.click_lens(4, 'VGPRs')
local view = t.side_window('second:')
t.equal(vim.fn.getbufoneline(view, vim.fn.line('.', vim.fn.bufwinid(view))), 'second:')

vim.lsp.config('wavelens', { init_options = { llc = { path = '/no/such/llc' } } })
vim.cmd('Wavelens restart')
t.contains(t.text(t.side_window('no program /no/such/llc')), ':help wavelens-llc')
