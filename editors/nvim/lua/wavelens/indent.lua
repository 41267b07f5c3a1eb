local M = {}

local KEEP = -1

local function is_label(line)
  return line:find('^%s*[%w_.$-]+:') or line:find('^%s*"[^"]*":')
end

local function is_comment(line)
  return line:find('^%s*;')
end

local function code_above(number)
  repeat
    number = vim.fn.prevnonblank(number - 1)
  until number == 0 or not is_comment(vim.fn.getline(number))
  return number
end

function M.of_line(number)
  local line = vim.fn.getline(number)
  -- A test's CHECK lines stand in column 1 among the instructions, so a comment stays where it was put.
  if is_comment(line) then
    return KEEP
  elseif not line:find('%S') and is_comment(vim.fn.getline(number - 1)) then
    return vim.fn.indent(number - 1)
  end
  local above = code_above(number)
  if above == 0 or is_label(line) or line:find('^%s*}') then
    return 0
  end
  local previous = vim.fn.getline(above):gsub('%s*;[^"]*$', '')
  local depth = vim.fn.indent(above)
  if is_label(previous) or previous:find('[{[]$') then
    depth = depth + vim.fn.shiftwidth()
  end
  if line:find('^%s*%]') then
    depth = depth - vim.fn.shiftwidth()
  end
  return math.max(0, depth)
end

return M
