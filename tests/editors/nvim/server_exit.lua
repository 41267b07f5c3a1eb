local t = require('support')

t.open('tensor.ll')
t.wait_for_diagnostic('tensor-short-form')
local children = vim.api.nvim_get_proc_children(vim.fn.getpid())
t.equal(#children, 1)
vim.uv.kill(children[1], 'sigkill')
t.contains(t.wait_for('a message', function()
  return t.notifications[1]
end), vim.lsp.log.get_filename())

t.type('o; typing on<Esc>:Wavelens restart<CR>')
t.wait_for_diagnostic('tensor-short-form')
t.equal(#t.notifications, 1)
t.type(':Wavelens log<CR>')
t.equal(vim.api.nvim_buf_get_name(0), vim.lsp.log.get_filename())
