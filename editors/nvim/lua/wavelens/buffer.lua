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

function M.attach(bufnr)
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
