local t = require('support')

vim.fn.mkdir('utils', 'p')
vim.fn.writefile({
  'import pathlib, sys',
  'test = pathlib.Path(sys.argv[-1])',
  'test.write_text(test.read_text().replace("shl i32 %x, 2", "shl i32 %x, 1"))',
}, 'utils/update_test_checks.py')
vim.lsp.config('wavelens', { init_options = { llc = { updateScripts = vim.fn.getcwd() .. '/utils' } } })

t.open('doubling.ll')
local before = t.text()
t.click_lens(1, 'Run test')
local failure = t.wait_for_diagnostic('failed-test')
t.contains(vim.fn.getline(failure.lnum + 1), 'CHECK-NEXT')
t.contains(failure.message, 'shl i32 %x, 1')
t.lens(1, 'Failed')

t.type(':Wavelens checks<CR>')
t.notification('regenerated')
t.type(':Wavelens test<CR>')
t.lens(1, 'Passed')
t.equal(t.diagnostic('failed-test'), nil)
t.type('u')
t.equal(t.text(), before)
