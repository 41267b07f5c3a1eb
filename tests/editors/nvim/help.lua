local t = require('support')

for _, name in ipairs(vim.fn.getcompletion('Wavelens ', 'cmdline')) do
  vim.cmd.help(':Wavelens-' .. name)
  t.contains(vim.api.nvim_get_current_line(), ':Wavelens ' .. name)
end

-- The tags are committed, so that the help works without a plugin manager.
local doc = vim.fn.expand('%:p:h')
vim.fn.mkdir('doc')
vim.uv.fs_copyfile(doc .. '/wavelens.txt', 'doc/wavelens.txt')
vim.cmd.helptags('doc')
t.equal(vim.fn.readfile(doc .. '/tags'), vim.fn.readfile('doc/tags'))
