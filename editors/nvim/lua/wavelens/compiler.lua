-- Runs the user's LLVM through the server, without holding up the editor.
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local COMPARISON = 'comparison'

--- `on_code` is called if llc accepts the file.
function M.compile(bufnr, on_code)
  server.execute_async(bufnr, 'wavelens.compileDocument', { uri = vim.uri_from_bufnr(bufnr) }, function(outcome)
    local is_rejected = #outcome.errors > 0
    vim.notify('wavelens: ' .. outcome.message, vim.log.levels[is_rejected and 'WARN' or 'INFO'])
    if on_code and not is_rejected then
      on_code()
    end
  end)
end

--- Says whether llc, or a test, was running.
function M.stop(bufnr)
  local _, was_running = server.execute(bufnr, 'wavelens.cancelCompilation', { uri = vim.uri_from_bufnr(bufnr) })
  return was_running
end

--- The RUN line under the cursor, or else all. The server reports how it went.
function M.run_test(bufnr)
  local argument = { uri = vim.uri_from_bufnr(bufnr), position = server.position(bufnr) }
  server.execute_async(bufnr, 'wavelens.runTestLines', argument)
end

function M.regenerate_checks(bufnr)
  server.execute_async(bufnr, 'wavelens.applyRegeneratedChecks', { uri = vim.uri_from_bufnr(bufnr) }, function(changed)
    vim.notify(changed and 'wavelens: the checks were regenerated' or 'wavelens: the checks are up to date')
  end)
end

--- For the commands that compile or run two versions of a function. The server sends the verdict itself.
function M.compare(bufnr, command)
  server.execute_async(bufnr, command.command, command.arguments[1], function(comparison)
    local details = comparison.diff or comparison.report
    if details ~= '' or side_window.find(COMPARISON) then
      local text = ('%s\n%s\n\n%s'):format(comparison.title, comparison.message, details)
      side_window.show(COMPARISON, comparison.diff and 'diff' or 'text', text)
    end
  end)
end

return M
