-- A read-only window beside the IR, for text that the server provides.
local M = {}

--- Keeps the cursor where it is. The buffer is wiped when its last window closes, or on `q`.
---@return integer bufnr
function M.open(name, filetype)
  local bufnr = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(bufnr, ('wavelens://%d/%s'):format(bufnr, name))
  local window = vim.api.nvim_open_win(bufnr, false, { split = 'right', win = 0 })
  vim.wo[window][0].wrap = false
  vim.bo[bufnr].bufhidden, vim.bo[bufnr].modifiable, vim.bo[bufnr].filetype = 'wipe', false, filetype
  vim.keymap.set('n', 'q', '<C-w>c', { buffer = bufnr, desc = 'Close' })
  return bufnr
end

local shared = {}

--- The one window of that name, which holds the latest of a kind of result. Nil if it is not open.
function M.find(name)
  return shared[name] and vim.api.nvim_buf_is_valid(shared[name]) and shared[name] or nil
end

--- Shows the text in the one window of that name, and opens it if need be.
---@return integer bufnr
function M.show(name, filetype, text)
  shared[name] = M.find(name) or M.open(name, filetype)
  vim.bo[shared[name]].filetype = filetype
  M.fill(shared[name], vim.split(text, '\n', { trimempty = true }))
  return shared[name]
end

function M.fill(bufnr, lines)
  vim.bo[bufnr].modifiable = true
  vim.api.nvim_buf_set_lines(bufnr, 0, -1, true, lines)
  vim.bo[bufnr].modifiable = false
end

return M
