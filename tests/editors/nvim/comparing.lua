local t = require('support')

t.open('pair.ll')
t.click_lens(8, 'Compare with @src')
t.contains(t.text(t.side_window('Line 8,')), '%x')
t.notification('differs')

-- The dump's last pass shifts too far.
t.open('passes.ll')
t.type('20G')
t.act('before and after this pass')
t.contains(t.text(t.side_window('InstCombinePass')), 'differs')

t.open(vim.env.EXAMPLES .. '/row_share.ll')
t.wait_for('the findings', function()
  return #vim.diagnostic.get(0) > 1
end)
t.type('12G')
t.act('Run before and after the')
t.contains(t.text(t.side_window('Line 12,')), 'none in')
