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
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title:find('fix buys')
  end,
})
t.wait_for('the comparison', function()
  return t.notifications[#t.notifications]:find('llc 22')
end)
