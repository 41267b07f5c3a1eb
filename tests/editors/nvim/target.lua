local t = require('support')

local client = t.open('ballot.ll')
t.equal(vim.fn.getcompletion('Wavelens ta', 'cmdline'), { 'target' })
t.equal(vim.list_slice(vim.fn.getcompletion('Wavelens target ', 'cmdline'), 1, 2), { 'gfx1100', 'gfx942' })

vim.cmd('Wavelens target gfx1100 wave64')
t.contains(table.remove(t.notifications), 'gfx1100, wave64')
t.wait_for_diagnostic('narrow-ballot')

vim.cmd('Wavelens restart')
t.wait_for('a new server', function()
  local current = vim.lsp.get_clients({ name = 'wavelens', bufnr = 0 })[1]
  return current and current.id ~= client.id
end)
t.lens(4, 'gfx1100, wave64 (from your choice)')

vim.cmd('Wavelens target auto')
t.contains(table.remove(t.notifications), 'gfx1100, wave32')
vim.cmd('Wavelens target gfx1100')
t.wait_for_no_diagnostic('narrow-ballot')
vim.cmd('Wavelens target auto')

vim.ui.select = function(items, options, choose)
  t.equal(options.format_item(items[3]), 'gfx942, wave64 (RUN line)')
  choose(items[3])
end
vim.cmd('Wavelens target')
t.wait_for_diagnostic('narrow-ballot')

vim.cmd('Wavelens target gfx9999')
t.contains(table.remove(t.notifications), 'gfx9999')
t.equal(require('wavelens.target').get(0).label, 'gfx942, wave64')

-- The choice stays with the file when its buffer goes, and does not spread to others.
t.type(':bwipeout<CR>')
t.open('flow.ll')
t.equal(require('wavelens.target').get(0).isChosen, false)
t.open('ballot.ll')
t.wait_for_diagnostic('narrow-ballot')

-- It follows the text to a new name.
t.type(':saveas! renamed.ll<CR>')
t.wait_for('the choice', function()
  local target = require('wavelens.target').get(0)
  return target and target.isChosen
end)
vim.cmd('enew | setfiletype llvm')
t.wait_for('the server', function()
  return vim.lsp.get_clients({ name = 'wavelens', bufnr = 0 })[1]
end)
t.type(':Wavelens target gfx90a<CR>:write! named.ll<CR>')
t.wait_for('the choice', function()
  local target = require('wavelens.target').get(0)
  return target and target.cpu == 'gfx90a'
end)

-- A function's own GPU outranks the choice, and so does that GPU's wave size.
t.open('attributes.ll')
t.type(':Wavelens target gfx942 wave64<CR>')
t.contains(table.remove(t.notifications), 'gfx1100, wave32')

vim.cmd('Wavelens frobnicate')
t.contains(table.remove(t.notifications), 'renumber, restart')
