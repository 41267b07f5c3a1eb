local t = require('support')

t.open('passes.ll')
t.lens(15, 'No change')
t.click_lens(10, 'Show what this pass changed')
t.contains(t.text(t.side_window('DCEPass on @f')), '\n-  %unused = add')

-- The pass that changed nothing is stepped over.
t.type(':Wavelens diff next<CR>')
t.contains(t.text(t.side_window('InstCombinePass on @f')), '\n+  %twice = shl')
t.equal({ vim.fn.line('.'), vim.fn.winnr('$') }, { 20, 2 })
t.type('<C-w>l]]')
t.notification('no later pass')
t.type('[[')
t.side_window('DCEPass on @f')
