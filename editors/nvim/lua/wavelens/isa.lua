-- The machine code beside the IR. The cursor on each side marks what goes with it on the other.
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local NAMESPACE = vim.api.nvim_create_namespace('wavelens.linked')

--- A listing that holds only a reason.
local function no_code(reason)
  local rows = { { text = '; There is no machine code to show.', lineSet = 0 }, { text = '; ' .. reason, lineSet = 0 } }
  return { rows = rows, lineSets = { {} }, sources = {} }
end

local NO_CODE = no_code('Run :Wavelens compile.')

--- By the buffer of the IR. `isa` is the reply to `wavelens/isa`, whose indices and lines count from 0.
---@type table<integer, { bufnr: integer, isa: table }>
local views = {}

--- The buffer of IR that this buffer is, or is the view of.
function M.ir_of(bufnr)
  for ir, view in pairs(views) do
    if view.bufnr == bufnr then
      return ir
    end
  end
  return bufnr
end

local function row_at_cursor(view)
  return view.isa.rows[vim.fn.line('.')]
end

local function lines_at_cursor(view)
  return view.isa.lineSets[row_at_cursor(view).lineSet + 1]
end

local function rows_of(isa, line)
  local matches = vim.tbl_map(function(lines)
    return vim.list_contains(lines, line)
  end, isa.lineSets)
  local rows = {}
  for number, row in ipairs(isa.rows) do
    if matches[row.lineSet + 1] then
      table.insert(rows, number - 1)
    end
  end
  return rows
end

local function mark(bufnr, lines)
  local count = vim.api.nvim_buf_line_count(bufnr)
  for _, line in ipairs(lines) do
    -- The text may have shrunk since the server last answered.
    if line < count then
      vim.api.nvim_buf_set_extmark(bufnr, NAMESPACE, line, 0, { line_hl_group = 'WavelensLinked' })
    end
  end
end

local function reveal(bufnr, lines)
  local window = vim.fn.bufwinid(bufnr)
  if window == -1 or #lines == 0 then
    return
  end
  local top, bottom = vim.fn.line('w0', window), vim.fn.line('w$', window)
  local is_in_sight = vim.iter(lines):any(function(line)
    return top <= line + 1 and line + 1 <= bottom
  end)
  if not is_in_sight then
    vim.fn.win_execute(window, ('keepjumps normal! %dGzz'):format(lines[1] + 1))
  end
end

local function link(ir)
  local view, current = views[ir], vim.api.nvim_get_current_buf()
  vim.api.nvim_buf_clear_namespace(ir, NAMESPACE, 0, -1)
  vim.api.nvim_buf_clear_namespace(view.bufnr, NAMESPACE, 0, -1)
  if current ~= ir and current ~= view.bufnr then
    return
  end
  local line, other = vim.fn.line('.') - 1, current == ir and view.bufnr or ir
  local lines = current == ir and rows_of(view.isa, line) or lines_at_cursor(view)
  mark(current, #lines > 0 and { line } or {})
  mark(other, lines)
  reveal(other, lines)
end

local function fill(ir, isa)
  local view = views[ir]
  local failure = not isa and server.ask(ir, 'wavelens/compileFailure')
  view.isa = isa or failure and no_code(server.with_advice(failure.message)) or NO_CODE
  side_window.fill(
    view.bufnr,
    vim.tbl_map(function(row)
      return row.text
    end, view.isa.rows)
  )
  link(ir)
end

local function jump_to_ir(ir)
  local line = lines_at_cursor(views[ir])[1]
  if line and vim.fn.win_gotoid(vim.fn.bufwinid(ir)) == 1 then
    vim.cmd(('normal! %dG^'):format(line + 1))
  end
end

local function open(ir)
  local bufnr = side_window.open(vim.fs.basename(vim.api.nvim_buf_get_name(ir)) .. '.isa', 'wavelens-isa')
  views[ir] = { bufnr = bufnr, isa = NO_CODE }
  local group = vim.api.nvim_create_augroup('wavelens.isa.' .. ir, {})
  local function on(events, buffer, action)
    vim.api.nvim_create_autocmd(events, {
      group = group,
      buffer = buffer,
      callback = function()
        action(ir)
      end,
    })
  end
  on({ 'CursorMoved', 'BufEnter' }, ir, link)
  on({ 'CursorMoved', 'BufEnter' }, bufnr, link)
  for _, buffer in ipairs({ ir, bufnr }) do
    on('BufWipeout', buffer, function()
      views[ir] = nil
      vim.api.nvim_del_augroup_by_id(group)
      vim.api.nvim_buf_clear_namespace(ir, NAMESPACE, 0, -1)
    end)
  end
  vim.keymap.set('n', '<CR>', function()
    return views[ir] and jump_to_ir(ir)
  end, { buffer = bufnr, desc = 'Go to the line of IR' })
end

local function fetch(ir, on_result, position)
  server.request_async(ir, 'wavelens/isa', server.at_cursor(ir, position), on_result)
end

--- Opens the view at the function at `position`, or else under the cursor.
--- Triton's cache needs no compiler, so llc runs only if there is no code, or none for this text.
function M.show(ir, position)
  local function present(isa)
    if not views[ir] then
      open(ir)
    end
    fill(ir, isa)
    if isa then
      vim.fn.win_execute(vim.fn.bufwinid(views[ir].bufnr), ('keepjumps normal! %dGzt'):format(isa.row + 1))
    end
  end
  fetch(ir, function(isa)
    if isa then
      present(isa)
    end
    if not isa or (isa.isStale and isa.isFromLlc) then
      require('wavelens.compiler').compile(ir, function()
        fetch(ir, present, position)
      end)
    end
  end, position)
end

--- Brings the buffer's view up to date, if it has one.
function M.refresh(ir)
  if views[ir] then
    fetch(ir, function(isa)
      return views[ir] and fill(ir, isa)
    end)
  end
end

--- A new server has forgotten what llc made for the buffer's view, so that is compiled again.
function M.restore(ir)
  if views[ir] and views[ir].isa.isFromLlc then
    return M.show(ir)
  end
  M.refresh(ir)
end

--- The source line of the row under the cursor, in the view of that buffer.
function M.source_at_cursor(ir)
  local index = row_at_cursor(views[ir]).source
  return type(index) == 'number' and views[ir].isa.sources[index + 1] or nil
end

return M
