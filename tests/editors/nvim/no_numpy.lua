local t = require('support')

local without_numpy = 'import sys; sys.modules["numpy"] = None; from wavelens.cli.main import run_as_process as r; r()'
vim.lsp.config('wavelens', { cmd = { 'python', '-c', without_numpy, 'serve' } })
t.open('tensor.ll')
t.wait_for_diagnostic('tensor-short-form')
local report = t.health()
t.contains(report, 'WARNING The server lacks numpy.')
t.contains(report, '-m pip install numpy')
