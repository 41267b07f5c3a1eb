local t = require('support')

vim.fn.mkdir('configured')
vim.fn.writefile(vim.fn.readfile('tensor.ll'), 'configured/tensor.ll')
t.open('configured/tensor.ll')
t.wait_for_diagnostic('tensor-short-form')
t.wait_for('hints', function()
  return #t.hints() > 0
end)

t.type(':split configured/wavelens.toml<CR>iignore = ["tensor-short-form"]<CR>hints.enabled = false<Esc>:wq<CR>')
t.wait_for_no_diagnostic('tensor-short-form')
t.wait_for('no hints', function()
  return #t.hints() == 0
end)

t.type(':Wavelens hints<CR>')
t.wait_for('hints after one toggle', function()
  return #t.hints() > 0
end)
t.type(':Wavelens hints<CR>')
t.equal(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), false)
