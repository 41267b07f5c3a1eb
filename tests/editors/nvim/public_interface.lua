-- What release 0.1 made public in Neovim still works. These lists may grow, but never shrink.
local t = require('support')

vim.g.wavelens = { inlay_hints = false, code_lens = false }
t.open('tensor.ll')
t.wait_for_diagnostic('tensor-short-form')
t.equal(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), false)
assert(next(vim.api.nvim_get_hl(0, { name = 'WavelensDivergent' })), 'WavelensDivergent is not defined')

for _, name in ipairs({ 'fix', 'hints', 'restart', 'target' }) do
  t.equal(vim.fn.getcompletion('Wavelens ' .. name, 'cmdline'), { name })
end

vim.cmd('Wavelens hints')
t.equal(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), true)
vim.cmd('Wavelens target gfx1100 wave64')
t.wait_for_diagnostic('unavailable-intrinsic')
vim.cmd('Wavelens target auto')
t.wait_for_no_diagnostic('unavailable-intrinsic')
vim.cmd('Wavelens fix')
t.contains(t.text(), 'tensor.load.to.lds.d2')
