local M = {}

local PATIENCE_MS = 1000 * tonumber(vim.env.PATIENCE_SECONDS)

M.notifications = {}
vim.notify = function(message)
  table.insert(M.notifications, message)
end

--- Returns the condition's first true value.
function M.wait_for(what, condition)
  local value
  local is_met = vim.wait(PATIENCE_MS, function()
    value = condition()
    return value and true or false
  end, 20)
  assert(is_met, 'never saw ' .. what .. '; notifications: ' .. vim.inspect(M.notifications))
  return value
end

function M.equal(actual, expected)
  assert(vim.deep_equal(actual, expected), ('expected %s, not %s'):format(vim.inspect(expected), vim.inspect(actual)))
end

function M.contains(text, part)
  assert(text:find(part, 1, true), ('expected %q in:\n%s'):format(part, text))
end

function M.text(bufnr)
  return table.concat(vim.api.nvim_buf_get_lines(bufnr or 0, 0, -1, false), '\n')
end

--- As keys, such as `ix<Esc>`. An insertion ends with them.
function M.type(keys)
  vim.api.nvim_feedkeys(vim.keycode(keys), 'tx', false)
end

--- Neovim's main loop, which a script keeps from running, is what announces a move of the cursor.
function M.move(keys)
  M.type(keys)
  vim.api.nvim_exec_autocmds('CursorMoved', { buffer = 0 })
end

--- Returns the buffer of the window on the right, once it holds that text.
function M.side_window(text)
  return M.wait_for(text, function()
    local bufnr = vim.fn.winbufnr(2)
    return bufnr ~= -1 and M.text(bufnr):find(text, 1, true) and bufnr
  end)
end

function M.hints()
  return vim.tbl_map(function(each)
    return each.inlay_hint.label
  end, vim.lsp.inlay_hint.get({ bufnr = 0 }))
end

--- Returns the client, once it has attached.
function M.open(name)
  vim.cmd.edit(name)
  return M.wait_for('the server', function()
    return vim.lsp.get_clients({ name = 'wavelens', bufnr = 0 })[1]
  end)
end

function M.diagnostic(code)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.code == code
  end)
end

function M.wait_for_diagnostic(code)
  return M.wait_for(code, function()
    return M.diagnostic(code)
  end)
end

function M.wait_for_no_diagnostic(code)
  M.wait_for('the end of ' .. code, function()
    return not M.diagnostic(code)
  end)
end

--- Returns the first notification that holds that text.
function M.notification(text)
  return M.wait_for(text, function()
    return vim.iter(M.notifications):find(function(message)
      return message:find(text, 1, true)
    end)
  end)
end

--- Applies the code action whose title holds that text.
function M.act(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true)
    end,
  })
end

--- Returns the command of the lens on that line, counted from 1, whose title holds that text.
function M.lens(line, title)
  local client = vim.lsp.get_clients({ name = 'wavelens', bufnr = 0 })[1]
  local params = { textDocument = vim.lsp.util.make_text_document_params(0) }
  return M.wait_for('a lens with ' .. title, function()
    local reply = client:request_sync('textDocument/codeLens', params, PATIENCE_MS, 0)
    local found = vim.iter(reply.result or {}):find(function(lens)
      return lens.range.start.line == line - 1 and lens.command.title:find(title, 1, true)
    end)
    return found and found.command
  end)
end

function M.click_lens(line, title)
  local client = vim.lsp.get_clients({ name = 'wavelens', bufnr = 0 })[1]
  client:exec_cmd(M.lens(line, title), { bufnr = vim.api.nvim_get_current_buf() })
end

function M.health()
  vim.cmd.checkhealth('wavelens')
  M.wait_for('the report', function()
    return M.text():find('wavelens ~', 1, true)
  end)
  return M.text()
end

return M
