-- What the plugin turns on in a buffer that the server has attached to.
local M = {}

local function is_wanted(option)
  return (vim.g.wavelens or {})[option] ~= false
end

local function show_code_lenses(bufnr)
  if vim.lsp.codelens.enable then
    return vim.lsp.codelens.enable(true, { bufnr = bufnr })
  end
  -- Neovim 0.11 asks for lenses only when told to.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = bufnr })
  end
  vim.api.nvim_create_autocmd({ 'TextChanged', 'InsertLeave', 'DiagnosticChanged' }, {
    group = vim.api.nvim_create_augroup('wavelens.lenses.' .. bufnr, {}),
    buffer = bufnr,
    callback = refresh,
  })
  refresh()
end

--- When `:write` gives a buffer its first name, Neovim drops its autocommands and does not tell the server.
local function attach_again_once_named(bufnr)
  local uri = vim.uri_from_bufnr(bufnr)
  vim.api.nvim_create_autocmd('BufWritePost', {
    group = vim.api.nvim_create_augroup('wavelens.unnamed.' .. bufnr, {}),
    callback = function(event)
      local client = require('wavelens.server').client(bufnr)
      if event.buf == bufnr and client and vim.uri_from_bufnr(bufnr) ~= uri then
        client:notify('textDocument/didClose', { textDocument = { uri = uri } })
        vim.lsp.buf_detach_client(bufnr, client.id)
        vim.lsp.buf_attach_client(bufnr, client.id)
        return true
      end
    end,
  })
end

function M.attach(bufnr)
  if vim.api.nvim_buf_get_name(bufnr) == '' then
    attach_again_once_named(bufnr)
  end
  if is_wanted('inlay_hints') then
    vim.lsp.inlay_hint.enable(true, { bufnr = bufnr })
  end
  if is_wanted('code_lens') then
    show_code_lenses(bufnr)
  end
  require('wavelens.target').restore(bufnr)
  vim.api.nvim_create_autocmd('BufWritePost', {
    group = vim.api.nvim_create_augroup('wavelens.target.' .. bufnr, {}),
    buffer = bufnr,
    callback = function()
      require('wavelens.target').restore(bufnr)
    end,
  })
  -- After the target, which is sent on the next turn of the loop.
  vim.schedule(function()
    require('wavelens.isa').restore(bufnr)
  end)
end

return M
