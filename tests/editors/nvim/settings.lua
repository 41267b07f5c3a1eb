local t = require('support')

vim.g.wavelens = { inlay_hints = false }
vim.lsp.config('wavelens', { settings = { wavelens = { mcpu = 'gfx1250', hints = {} } } })
t.open('tensor.ll')
t.equal(require('wavelens.target').get(0).cpu, 'gfx1250')
t.equal(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), false)
t.equal(t.notifications, {})
