if vim.g.loaded_wavelens then
  return
end
vim.g.loaded_wavelens = true

if vim.fn.has('nvim-0.11') == 0 then
  vim.notify('wavelens needs Neovim 0.11 or later', vim.log.levels.WARN)
  return
end

vim.filetype.add({
  extension = {
    llir = 'llvm',
    ll = function(path, bufnr)
      return require('wavelens.filetype').detect(path, bufnr)
    end,
  },
})

local group = vim.api.nvim_create_augroup('wavelens', {})

require('wavelens.highlights').define()
vim.api.nvim_create_autocmd('ColorScheme', { group = group, callback = require('wavelens.highlights').define })
vim.api.nvim_create_autocmd('OptionSet', {
  group = group,
  pattern = 'background',
  callback = require('wavelens.highlights').define,
})

vim.api.nvim_create_autocmd('FileType', {
  group = group,
  pattern = 'llvm',
  callback = function()
    require('wavelens.server').warn_if_missing()
  end,
})

vim.api.nvim_create_autocmd({ 'BufReadPost', 'BufWritePost' }, {
  group = group,
  pattern = '*.{py,hip,cl,cu,cuh,c,cc,cpp,cxx,h,hpp}',
  callback = function(event)
    require('wavelens.kernels').attach(event.buf)
  end,
})

-- An autocommand, because an `on_attach` in the user's configuration would replace the plugin's.
vim.api.nvim_create_autocmd('LspAttach', {
  group = group,
  callback = function(event)
    local client = vim.lsp.get_client_by_id(event.data.client_id)
    if client and client.name == 'wavelens' then
      require('wavelens.buffer').attach(event.buf)
    end
  end,
})

vim.api.nvim_create_user_command('Wavelens', function(call)
  require('wavelens.commands').run(call.fargs)
end, {
  nargs = '+',
  desc = 'Fix, compile and inspect LLVM IR: see :help :Wavelens',
  complete = function(lead, line, column)
    return require('wavelens.commands').complete(lead, line:sub(1, column))
  end,
})

vim.lsp.enable('wavelens')
