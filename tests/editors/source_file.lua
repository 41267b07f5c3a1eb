local t = require('support')

local function run_with_triton()
  local finished = vim.system({ vim.env.PYTHON, 'k.py' }):wait()
  assert(finished.code == 0, finished.stderr)
end

local function wait_for_lens(text)
  t.wait_for('a lens with ' .. text, function()
    local marks = vim.api.nvim_buf_get_extmarks(0, -1, 0, -1, { details = true, type = 'virt_lines' })
    return vim.inspect(marks):find(text, 1, true)
  end)
end

vim.cmd.edit('plain.py')
t.equal(vim.lsp.get_clients({ _uninitialized = true }), {})

vim.cmd.edit('k.py')
local source, omnifunc = vim.api.nvim_get_current_buf(), vim.bo.omnifunc
wait_for_lens('no build')
t.equal({ vim.bo.omnifunc, vim.bo.tagfunc, vim.bo.formatexpr }, { omnifunc, '', '' })
t.equal(vim.lsp.get_clients({ bufnr = 0, method = 'textDocument/rename' }), {})

run_with_triton()
t.contains(t.wait_for_diagnostic('register-spill').message, '`row_softmax` spills')
wait_for_lens(' spilled')

vim.cmd('%s/BLOCK = 4096/BLOCK = 256/ | write')
run_with_triton()
t.wait_for_no_diagnostic('register-spill')
wait_for_lens('no spills')

vim.fn.search('tl.load')
t.wait_for('the hover', function()
  local params = vim.lsp.util.make_position_params(0, 'utf-8')
  return vim.inspect(vim.lsp.buf_request_sync(0, 'textDocument/hover', params)):find('global_load', 1, true)
end)

vim.cmd('Wavelens kernels')
t.side_window('2 builds of 1 kernel')
vim.cmd.only()

vim.ui.select = function(builds, _, choose)
  choose(builds[#builds])
end
vim.cmd('Wavelens build')
t.wait_for_diagnostic('register-spill')

vim.cmd('Wavelens lanes')
t.wait_for('the lane map', function()
  return vim.iter(vim.api.nvim_list_bufs()):any(function(bufnr)
    return vim.bo[bufnr].filetype == 'wavelens-lanes' and t.text(bufnr):find('row_softmax.llir, line', 1, true)
  end)
end)
t.contains(vim.api.nvim_get_current_line(), 'load')

vim.fn.win_gotoid(vim.fn.bufwinid(source))
vim.cmd('Wavelens compile')
t.notification('Python is never run')
