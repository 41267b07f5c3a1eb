local t = require('support')

t.open('sums.ll')
local answers = { 'data=counting.npy rws=3', 'data=counting.npy rows=3 stride=1' }
local offered = {}
vim.ui.input = function(options, answer)
  table.insert(offered, options.default)
  answer(answers[#offered])
end
t.click_lens(3, 'Arguments')
t.contains(t.notification('no argument'), 'rws')
t.equal(offered, { '', answers[1] })
t.equal(vim.fn.getline(3), '; wavelens: arg.data=counting.npy arg.rows=3 arg.stride=1')
t.notification('Ran `@sums`')
t.wait_for('the hints on blocks', function()
  return vim.list_contains(t.hints(), 'ran 3× per wave, 100% of lanes')
end)

-- Lane 5 of wave 1 is work-item 69, which adds up elements 69, 70 and 71.
t.move('/%total =<CR>')
t.type(':Wavelens wave 1<CR>:Wavelens pass 3<CR>:Wavelens lanes<CR>')
local view = t.side_window('wave 1, pass 3 of 3')
t.equal(vim.split(t.text(view):match('lane  0:%s+([^\n]+)'), '%s+')[6], tostring(69 + 70 + 71))
vim.lsp.buf.hover()
local hover = t.wait_for('the hover', function()
  return vim.b.lsp_floating_preview
end)
t.contains(t.text(vim.api.nvim_win_get_buf(hover)), ' 210 ')
vim.api.nvim_win_close(hover, true)
t.type('<C-w>l[p')
t.side_window('wave 1, pass 2 of 3')
t.type('[w')
t.side_window('wave 0, pass 2 of 3')

t.type('q:Wavelens run data=buffer:20GB rows=2000000000 stride=0<CR>')
t.lens(4, 'Stop')
t.type(':Wavelens cancel<CR>')
t.notification('stopped')
t.lens(4, 'Run')

t.open(vim.env.EXAMPLES .. '/race.ll')
t.move(t.wait_for_diagnostic('lds-race').lnum + 1 .. 'G')
t.lens(11, '1 of 1 block')
t.act('Show the lane map')
t.contains(t.text(t.side_window('A race on @tile')), 'writes')
