local t = require('support')

t.open('tensor.ll')
local original = t.text()
local short_form = '@llvm.amdgcn.tensor.load.to.lds.d2(<4 x i32> %%source, <8 x i32> %%shape, i32 0)'
local fixed = original:gsub('@llvm.amdgcn.tensor[^\n]*%)', short_form)

t.wait_for_diagnostic('tensor-short-form')
vim.fn.search('tensor.load')
vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return action.title == 'Shorten to tensor.load.to.lds.d2'
  end,
})
t.wait_for_no_diagnostic('tensor-short-form')
t.equal(t.text(), fixed)

-- With no pause, as before a write: the server must see the undo, and the fix must be in on return.
vim.cmd('silent undo')
t.equal(t.text(), original)
vim.cmd('Wavelens fix')
t.equal(t.text(), fixed)
vim.cmd('Wavelens fix')
t.equal(t.text(), fixed)
t.equal(t.notifications, {})
