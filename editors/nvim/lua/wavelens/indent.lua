local M = {}

local function is_label(line)
  return line:find('^%s*[%w_.$-]+:') or line:find('^%s*"[^"]*":')
end

function M.of_line(number)
  local line, above = vim.fn.getline(number), vim.fn.prevnonblank(number - 1)
  if above == 0 or is_label(line) or line:find('^%s*}') then
    return 0
  end
  local previous = vim.fn.getline(above):gsub('%s*;[^"]*$', '')
  local deeper = (is_label(previous) or previous:find('[{[]$')) and 1 or 0
  local shallower = line:find('^%s*%]') and 1 or 0
  return math.max(0, vim.fn.indent(above) + (deeper - shallower) * vim.fn.shiftwidth())
end

return M
