local t = require('support')

-- Left to itself, Neovim takes this file for Flex.
t.open('tensor.ll')
t.equal(t.wait_for_diagnostic('tensor-short-form').lnum, 1)

local hint = t.wait_for('an inlay hint', function()
  return vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
end).inlay_hint
t.equal({ hint.label, hint.position.line }, { 'divergent', 2 })

local function is_marked_divergent(pattern)
  local line, column = unpack(vim.fn.searchpos(pattern, 'nw'))
  vim.cmd.redraw()
  return vim.iter(vim.inspect_pos(0, line - 1, column - 1).semantic_tokens):any(function(mark)
    return mark.opts.hl_group == '@lsp.mod.divergent.llvm'
  end)
end
t.wait_for('a divergent value', function()
  return is_marked_divergent('%sum')
end)
t.equal(is_marked_divergent('%group'), false)
for _, command in ipairs({ 'colorscheme habamax', 'colorscheme default' }) do
  vim.cmd(command)
  t.equal(vim.api.nvim_get_hl(0, { name = '@lsp.mod.divergent.llvm', link = false }).italic, true)
end

vim.fn.search('%sum')
vim.lsp.buf.hover()
local float = t.wait_for('a hover', function()
  return vim.b.lsp_floating_preview
end)
t.contains(t.text(vim.api.nvim_win_get_buf(float)), 'work-item')

vim.cmd('Wavelens hints')
t.equal(vim.lsp.inlay_hint.is_enabled({ bufnr = 0 }), false)

local report = t.health()
t.contains(report, 'OK wavelens 0.')
t.contains(report, 'OK tensor.ll: unknown GPU')
