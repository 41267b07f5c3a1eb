-- What a pass changed, in a window beside its dump.
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local NAME = 'what the pass changed'
local NO_DUMP = "put the cursor in a pass's dump that follows another dump of its functions"
local CONTEXT_LINES = 3

local unified_diff = vim.text.diff or vim.diff

--- Of the dump at `position`, or else under the cursor. The cursor moves to that dump's banner.
function M.show(bufnr, position)
  local succeeded, dump = server.request(bufnr, 'wavelens/dumpDiff', server.at_cursor(bufnr, position))
  if not dump or dump == vim.NIL then
    return succeeded and server.report(NO_DUMP)
  end
  local changes = unified_diff(dump.before, dump.after, { ctxlen = CONTEXT_LINES })
  local view = side_window.show(NAME, 'diff', ('%s\n%s'):format(dump.title, changes == '' and 'No change.' or changes))
  vim.b[view].wavelens_ir = bufnr
  vim.fn.win_execute(vim.fn.bufwinid(bufnr), ('keepjumps normal! %dGzt'):format(dump.line + 1))
  for keys, direction in pairs({ [']]'] = 'next', ['[['] = 'previous' }) do
    vim.keymap.set('n', keys, function()
      M.step(bufnr, direction)
    end, { buffer = view, desc = ('Show the %s pass'):format(direction) })
  end
end

--- To the nearest pass that changed something.
---@param direction 'next'|'previous'
function M.step(bufnr, direction)
  local steps = server.ask(bufnr, 'wavelens/dumpSteps')
  if steps and type(steps[direction]) == 'number' then
    M.show(bufnr, { line = steps[direction], character = 0 })
  elseif steps then
    vim.notify(('wavelens: no %s pass changed anything'):format(direction == 'next' and 'later' or 'earlier'))
  end
end

return M
