-- Serves Python, HIP and OpenCL buffers that have a kernel, beside the language's own server.
local server = require('wavelens.server')

local M = {}

local NAME = 'wavelens-source'
local NAMESPACE = vim.api.nvim_create_namespace('wavelens.kernels')

local function has_kernel(bufnr)
  local text = '\n' .. table.concat(vim.api.nvim_buf_get_lines(bufnr, 0, -1, false), '\n')
  if vim.endswith(vim.api.nvim_buf_get_name(bufnr), '.py') then
    return text:find('triton', 1, true) and text:find('\n[ \t]*@[%w_.]*%f[%w_]jit%f[^%w_]')
  end
  return vim.iter({ '__global__', '__kernel', 'kernel%s+void', 'kernel%s+__attribute__' }):any(function(pattern)
    return text:find('%f[%w_]' .. pattern .. '%f[^%w_]')
  end)
end

---@return vim.lsp.Client?
function M.client(bufnr)
  return vim.lsp.get_clients({ name = NAME, bufnr = bufnr })[1]
end

--- Drawn here, since turning on Neovim's lenses would turn on those of the buffer's other servers too.
local function show_lenses(bufnr)
  local client = M.client(bufnr)
  if not client or (vim.g.wavelens or {}).code_lens == false then
    return
  end
  local params = { textDocument = { uri = vim.uri_from_bufnr(bufnr) } }
  client:request('textDocument/codeLens', params, function(problem, lenses)
    if problem or not vim.api.nvim_buf_is_loaded(bufnr) then
      return
    end
    local titles = vim.defaulttable(function()
      return {}
    end)
    for _, lens in ipairs(lenses or {}) do
      table.insert(titles[lens.range.start.line], lens.command.title)
    end
    vim.api.nvim_buf_clear_namespace(bufnr, NAMESPACE, 0, -1)
    for line, parts in pairs(titles) do
      local text = { { table.concat(parts, ' | '), 'LspCodeLens' } }
      vim.api.nvim_buf_set_extmark(bufnr, NAMESPACE, line, 0, { virt_lines = { text }, virt_lines_above = true, strict = false })
    end
  end, bufnr)
end

--- With more than these, Neovim would ask this server to complete, rename and go to a definition too.
local function keep_to_hover(client)
  local all = client.server_capabilities
  client.server_capabilities = { textDocumentSync = all.textDocumentSync, hoverProvider = all.hoverProvider }
end

function M.attach(bufnr)
  local is_turned_off = vim.lsp.is_enabled and not vim.lsp.is_enabled('wavelens')
  if is_turned_off or vim.bo[bufnr].buftype ~= '' or M.client(bufnr) or not has_kernel(bufnr) then
    return
  end
  local command = server.command()
  if command and vim.fn.executable(command[1]) == 0 then
    return server.warn_if_missing()
  end
  local config = vim.tbl_deep_extend('force', vim.lsp.config.wavelens, {
    name = NAME,
    root_dir = vim.fn.getcwd(),
    on_init = keep_to_hover,
    handlers = {
      ['wavelens/buildsChanged'] = function(_, params)
        show_lenses(vim.uri_to_bufnr(params.uri))
      end,
    },
  })
  -- The user's own is for IR, and may map keys.
  config.on_attach = nil
  vim.lsp.start(config, { bufnr = bufnr })
end

function M.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = NAME })) do
    local buffers = vim.tbl_keys(client.attached_buffers)
    client:stop(true)
    vim.wait(2000, function()
      return vim.lsp.get_client_by_id(client.id) == nil
    end)
    vim.tbl_map(M.attach, buffers)
  end
end

return M
