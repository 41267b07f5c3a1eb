-- Runs a function on the CPU, and chooses the wave and pass that hovers and the lane map show.
local server = require('wavelens.server')

local M = {}

local function place(bufnr, position)
  return { uri = vim.uri_from_bufnr(bufnr), position = position or server.position(bufnr) }
end

--- The function at `position`, or else under the cursor. The server reports how it went.
function M.run(bufnr, position)
  server.execute_async(bufnr, 'wavelens.runFunction', place(bufnr, position))
end

--- Keeps text such as `n=1024 grid=4` in the function's comment, and runs it. Says whether the text was sound.
function M.run_with(bufnr, text, position)
  local argument = vim.tbl_extend('error', place(bufnr, position), { text = text })
  local succeeded, header = server.execute(bufnr, 'wavelens.applyLaunch', argument)
  if succeeded then
    M.run(bufnr, header)
  end
  return succeeded
end

function M.launch(bufnr, position)
  local _, launch = server.request(bufnr, 'wavelens/launch', server.at_cursor(bufnr, position))
  return launch ~= vim.NIL and launch or nil
end

--- After a slip it asks again, starting from what was typed.
function M.ask_for_arguments(bufnr, position, typed)
  position = position or server.position(bufnr)
  local launch = M.launch(bufnr, position)
  if not launch then
    return server.report('this file defines no function')
  end
  local prompt = ('Run @%s(%s) with: '):format(launch['function'], table.concat(launch.names, ', '))
  vim.ui.input({ prompt = prompt, default = typed or launch.text }, function(text)
    if text and not M.run_with(bufnr, text, position) then
      M.ask_for_arguments(bufnr, position, text)
    end
  end)
end

--- Says whether anything was running.
function M.stop(bufnr)
  local _, was_running = server.execute(bufnr, 'wavelens.stopRun', place(bufnr))
  return was_running
end

---@param choice { wave: integer?, pass: integer? } both counted from 0
function M.choose(bufnr, choice)
  server.execute(bufnr, 'wavelens.chooseWave', vim.tbl_extend('error', place(bufnr), choice))
end

return M
