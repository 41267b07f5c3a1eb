local t = require('support')

vim.lsp.config('wavelens', { cmd = { 'no-such-server', 'serve' } })
vim.cmd.edit('tensor.ll')
vim.cmd.edit('ballot.ll')
t.equal(#t.notifications, 1)
t.contains(t.notifications[1], 'pipx install')

vim.cmd('Wavelens fix')
t.contains(t.notifications[2], 'not attached')
t.contains(t.health(), 'ERROR Cannot run `no-such-server`')
