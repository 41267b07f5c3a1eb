-- Goes from a line of IR or of machine code to the line of Python or HIP that it came from.
local server = require('wavelens.server')

local M = {}

local function at_cursor(ir)
  if ir ~= vim.api.nvim_get_current_buf() then
    return true, require('wavelens.isa').source_at_cursor(ir)
  end
  return server.request(ir, 'wavelens/source', server.at_cursor(ir))
end

function M.go(ir)
  local succeeded, source = at_cursor(ir)
  if not succeeded then
    return
  elseif not source or source == vim.NIL then
    return vim.notify('wavelens: this line has no debug location that names a source line')
  elseif type(source.uri) ~= 'string' then
    local advice = 'which is not on this machine; see :help wavelens-sourceMap'
    return vim.notify(('wavelens: this line comes from %s:%d, %s'):format(source.path, source.line + 1, advice), vim.log.levels.WARN)
  end
  -- From the ISA view, the source takes the place of the IR, since the view would not come back.
  vim.fn.win_gotoid(ir == vim.api.nvim_get_current_buf() and vim.fn.win_getid() or vim.fn.bufwinid(ir))
  local position = { line = source.line, character = source.column }
  vim.lsp.util.show_document({ uri = source.uri, range = { start = position, ['end'] = position } }, 'utf-8')
end

return M
