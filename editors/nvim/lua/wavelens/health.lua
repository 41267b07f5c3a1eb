local M = {}

local function check_command(server)
  local command = server.command()
  if not command then
    return vim.health.info('`cmd` is a function, so it was not checked')
  elseif vim.fn.executable(command[1]) == 0 then
    return vim.health.error(('Cannot run `%s`'):format(command[1]), server.INSTALL_ADVICE)
  end
  local serve = vim.fn.index(command, 'serve')
  local probe = vim.list_extend(vim.list_slice(command, 1, math.max(serve, 1)), { '--version' })
  local result = vim.system(probe, { text = true }):wait(30000)
  if result.code == 0 then
    vim.health.ok(('%s, at %s'):format(vim.trim(result.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(('`%s` failed: %s'):format(table.concat(probe, ' '), result.stderr), server.INSTALL_ADVICE)
  end
end

local function check_numpy(server)
  local client = server.client()
  local reply = client and client:request_sync('wavelens/runtime', vim.empty_dict(), 30000)
  local runtime = reply and reply.result
  if not runtime then
    vim.health.info('NumPy was not checked, since the server is not running')
  elseif #runtime.missing == 0 then
    vim.health.ok('NumPy and ml_dtypes are installed, so kernels can be run')
  else
    local missing = table.concat(runtime.missing, ' ')
    vim.health.warn(
      ('The server lacks %s. It cannot run kernels or find races; all else works'):format(missing),
      ('Run `%s -m pip install %s`, and then :Wavelens restart'):format(runtime.python, missing)
    )
  end
end

local function check_buffers(server)
  local target = require('wavelens.target')
  local buffers = vim.tbl_filter(function(bufnr)
    return vim.api.nvim_buf_is_loaded(bufnr) and vim.bo[bufnr].filetype == 'llvm' and vim.bo[bufnr].buftype == ''
  end, vim.api.nvim_list_bufs())
  if #buffers == 0 then
    vim.health.info('No LLVM IR file is open')
  end
  for _, bufnr in ipairs(buffers) do
    local name = vim.fn.bufname(bufnr)
    local current = server.client(bufnr) and target.get(bufnr)
    if current then
      vim.health.ok(('%s: %s'):format(name, target.describe(current)))
    else
      vim.health.warn(name .. ': the server is not attached', 'Read ' .. vim.lsp.log.get_filename())
    end
  end
end

function M.check()
  vim.health.start('wavelens')
  if vim.fn.has('nvim-0.11') == 0 then
    return vim.health.error('Neovim 0.11 or later is needed')
  end
  local server = require('wavelens.server')
  check_command(server)
  check_numpy(server)
  check_buffers(server)
end

return M
