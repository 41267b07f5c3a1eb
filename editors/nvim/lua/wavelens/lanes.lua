-- The lane map as text, in a window that follows the cursor.
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local NO_ACCESS = 'Put the cursor on a load, a store or an atomic to see where its lanes go.'

local view, pending

local function refresh()
  local bufnr = vim.api.nvim_get_current_buf()
  local client = server.client(bufnr)
  if not client then
    return
  elseif pending and client.requests[pending] then
    client:cancel_request(pending)
  end
  pending = server.request_async(bufnr, 'wavelens/laneMap', server.at_cursor(bufnr), function(map)
    if view then
      local name = vim.fs.basename(vim.api.nvim_buf_get_name(bufnr))
      local text = map and ('%s, line %d\n%s'):format(name, map.line + 1, map.text) or NO_ACCESS
      side_window.fill(view, vim.split(text, '\n', { trimempty = true }))
    end
  end)
end

function M.show()
  if view then
    return refresh()
  end
  view = side_window.open('lane map', 'wavelens-lanes')
  local group = vim.api.nvim_create_augroup('wavelens.lanes', {})
  vim.api.nvim_create_autocmd({ 'CursorMoved', 'DiagnosticChanged' }, { group = group, callback = refresh })
  vim.api.nvim_create_autocmd('BufWipeout', {
    group = group,
    buffer = view,
    callback = function()
      view = nil
      vim.api.nvim_del_augroup_by_id(group)
    end,
  })
  refresh()
end

--- Opens the window, or closes it if it is open.
function M.toggle()
  if view then
    return vim.api.nvim_buf_delete(view, {})
  end
  M.show()
end

return M
