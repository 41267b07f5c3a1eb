-- The lane map as text, in a window that follows the cursor.
local running = require('wavelens.running')
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local NO_ACCESS = 'Put the cursor on a load, a store or an atomic to see where its lanes go.\n'
  .. 'After :Wavelens run, any line shows its values.'
local KEYS = ']w and [w choose the wave, ]p and [p the pass.'

--- `shown` is the run's part of the map in the window, if it has one.
local view, pending, shown

function M.refresh()
  local bufnr = vim.api.nvim_get_current_buf()
  bufnr = bufnr == view and vim.b[view].wavelens_ir or bufnr
  local client = view and server.client(bufnr)
  if not client then
    return
  elseif pending and client.requests[pending] then
    client:cancel_request(pending)
  end
  pending = server.request_async(bufnr, 'wavelens/laneMap', server.at_cursor(bufnr), function(map)
    if view then
      shown = map and map.run ~= vim.NIL and map.run or nil
      vim.b[view].wavelens_ir = bufnr
      local name = vim.fs.basename(vim.api.nvim_buf_get_name(bufnr))
      local text = map and ('%s, line %d\n%s'):format(name, map.line + 1, map.text) or NO_ACCESS
      text = shown and ('%s\n\n%s'):format(vim.trim(text), KEYS) or text
      side_window.fill(view, vim.split(text, '\n', { trimempty = true }))
    end
  end)
end

local function step_wave(by)
  local index = vim.fn.index(shown.waves, shown.wave) + 1 + by
  return { wave = shown.waves[math.max(1, math.min(index, #shown.waves))] }
end

local function step_pass(by)
  return { pass = math.max(0, math.min(shown.pass + by, shown.passes - 1)) }
end

local function map_steps(letter, what, step)
  for bracket, sign in pairs({ [']'] = 1, ['['] = -1 }) do
    vim.keymap.set('n', bracket .. letter, function()
      if shown then
        running.choose(vim.b[view].wavelens_ir, step(sign * vim.v.count1))
      end
    end, { buffer = view, desc = ('Show the %s %s'):format(sign > 0 and 'next' or 'previous', what) })
  end
end

function M.show()
  if view then
    return M.refresh()
  end
  view = side_window.open('lane map', 'wavelens-lanes')
  map_steps('w', 'wave', step_wave)
  map_steps('p', 'pass', step_pass)
  local group = vim.api.nvim_create_augroup('wavelens.lanes', {})
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'DiagnosticChanged' }, {
    group = group,
    callback = function()
      M.refresh()
    end,
  })
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = view,
    callback = function()
      view = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  M.refresh()
end

--- Opens the window, or closes it if it is open.
function M.toggle()
  if view then
    return vim.api.nvim_buf_delete(view, {})
  end
  M.show()
end

return M
