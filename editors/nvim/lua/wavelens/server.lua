-- Finds and talks to the language server.
local M = {}

local TIMEOUT_MS = 30000
M.NOT_ATTACHED = 'the server is not attached to this buffer; see :checkhealth wavelens'

M.INSTALL_ADVICE = 'Run `pipx install .` in the wavelens repository, or set `cmd`: see :help wavelens-server'

--- `wavelens` on PATH, or else the one in the virtual environment of the clone that holds this plugin.
function M.executable()
  if vim.fn.executable('wavelens') == 1 then
    return 'wavelens'
  end
  local this_file = vim.uv.fs_realpath(debug.getinfo(1, 'S').source:sub(2))
  local clone = vim.fn.fnamemodify(this_file, ':h:h:h:h:h')
  local scripts = vim.fn.has('win32') == 1 and 'Scripts' or 'bin'
  local in_clone = vim.fs.joinpath(clone, '.venv', scripts, 'wavelens')
  return vim.fn.executable(in_clone) == 1 and in_clone or 'wavelens'
end

--- The configured command, unless the user has replaced it with a function.
---@return string[]?
function M.command()
  local cmd = vim.lsp.config.wavelens.cmd
  return type(cmd) == 'table' and cmd or nil
end

function M.warn_if_missing()
  local command = M.command()
  if command and vim.fn.executable(command[1]) == 0 then
    vim.notify_once(('wavelens: cannot run `%s`. %s'):format(command[1], M.INSTALL_ADVICE), vim.log.levels.WARN)
  end
end

--- The server words its advice for any editor, so this adds how to follow it here.
function M.with_advice(problem)
  if problem:find('wavelens.llc.', 1, true) then
    return problem .. ' See :help wavelens-llc.'
  end
  return problem:find('Choose a GPU', 1, true) and problem .. ' Use :Wavelens target.' or problem
end

function M.report(problem)
  vim.notify('wavelens: ' .. M.with_advice(problem), vim.log.levels.ERROR)
end

---@return vim.lsp.Client?
function M.client(bufnr)
  return vim.lsp.get_clients({ name = 'wavelens', bufnr = bufnr })[1]
end

--- Waits for the reply, so that `:Wavelens fix` can be followed by `:write`. Reports a failure.
---@return boolean succeeded
---@return any result
function M.request(bufnr, method, params)
  local client = M.client(bufnr)
  if not client then
    M.report(M.NOT_ATTACHED)
    return false
  end
  local reply, problem = client:request_sync(method, params, TIMEOUT_MS, bufnr)
  if not reply or reply.err then
    M.report(reply and reply.err.message or problem or 'the server has stopped')
    return false
  end
  return true, reply.result
end

--- Reports a failure, and otherwise calls `on_result`. Neovim drops the reply to a cancelled request.
---@return integer? id
function M.request_async(bufnr, method, params, on_result)
  local client = M.client(bufnr)
  if not client then
    return M.report(M.NOT_ATTACHED)
  end
  local _, id = client:request(method, params, function(problem, result)
    if problem then
      -- An edit that overtakes a view's request is followed by a new one. Only a command's end is news.
      if problem.code ~= vim.lsp.protocol.ErrorCodes.ContentModified or method == 'workspace/executeCommand' then
        M.report(problem.message)
      end
    elseif vim.api.nvim_buf_is_valid(bufnr) then
      on_result(result ~= vim.NIL and result or nil)
    end
  end, bufnr)
  return id
end

--- The cursor of a window that shows the buffer, as the server counts it. With none, the first line.
function M.position(bufnr)
  local window = bufnr == vim.api.nvim_get_current_buf() and 0 or vim.fn.bufwinid(bufnr)
  local client = M.client(bufnr)
  if window == -1 or not client then
    return { line = 0, character = 0 }
  end
  return vim.lsp.util.make_position_params(window, client.offset_encoding).position
end

--- `position` stands in for the cursor, as that of a code lens does.
function M.at_cursor(bufnr, position)
  return { textDocument = { uri = vim.uri_from_bufnr(bufnr) }, position = position or M.position(bufnr) }
end

--- Sends one of the server's own requests about the cursor. Nil if it fails or has no answer.
function M.ask(bufnr, method)
  local _, result = M.request(bufnr, method, M.at_cursor(bufnr))
  return result ~= vim.NIL and result or nil
end

function M.execute(bufnr, command, argument)
  return M.request(bufnr, 'workspace/executeCommand', { command = command, arguments = { argument } })
end

--- For a command that may take long.
function M.execute_async(bufnr, command, argument, on_result)
  local params = { command = command, arguments = { argument } }
  M.request_async(bufnr, 'workspace/executeCommand', params, on_result or function() end)
end

function M.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = 'wavelens' })) do
    client:stop()
    local function has_stopped()
      return vim.lsp.get_client_by_id(client.id) == nil
    end
    if not vim.wait(2000, has_stopped) then
      client:stop(true)
      vim.wait(2000, has_stopped)
    end
  end
  for _, bufnr in ipairs(vim.api.nvim_list_bufs()) do
    if vim.api.nvim_buf_is_loaded(bufnr) and vim.bo[bufnr].filetype == 'llvm' then
      vim.api.nvim_exec_autocmds('FileType', { group = 'nvim.lsp.enable', buffer = bufnr })
    end
  end
end

return M
