-- Runs the user's llc through the server, without holding up the editor.
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local COMPARISON = 'what the fix buys'

local function execute(bufnr, command, argument, on_result)
  server.request_async(bufnr, 'workspace/executeCommand', { command = command, arguments = { argument } }, on_result)
end

--- `on_code` is called if llc accepts the file.
function M.compile(bufnr, on_code)
  execute(bufnr, 'wavelens.compileDocument', { uri = vim.uri_from_bufnr(bufnr) }, function(outcome)
    local is_rejected = #outcome.errors > 0
    vim.notify('wavelens: ' .. outcome.message, vim.log.levels[is_rejected and 'WARN' or 'INFO'])
    if on_code and not is_rejected then
      on_code()
    end
  end)
end

function M.cancel(bufnr)
  local succeeded, was_running = server.execute(bufnr, 'wavelens.cancelCompilation', { uri = vim.uri_from_bufnr(bufnr) })
  if succeeded then
    vim.notify(was_running and 'wavelens: llc was stopped' or 'wavelens: llc is not running')
  end
end

--- For the code action that compiles a function before and after a fix. The server sends the figures itself.
function M.compare(bufnr, finding)
  execute(bufnr, 'wavelens.compareFix', finding, function(comparison)
    if comparison.diff ~= '' or side_window.find(COMPARISON) then
      side_window.show(COMPARISON, 'diff', ('%s\n%s\n\n%s'):format(comparison.title, comparison.message, comparison.diff))
    end
  end)
end

return M
