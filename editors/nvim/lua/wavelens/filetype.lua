-- `.ll` is also the extension of Flex scanners and LifeLines reports. Neovim tells them apart by line 1 alone.
local M = {}

local LINES_READ = 500

local LLVM = {
  '^%s*;',
  '^%s*define%s',
  '^%s*declare%s',
  '^%s*target%s+%a+%s*=',
  '^%s*source_filename%s*=',
  '^%s*module%s+asm%s',
  '^%s*attributes%s+#%d',
  '^%s*[%%@!$^][%w_.$-]+%s*=',
  '^%s*[%%@$]"[^"]*"%s*=',
}
local FLEX = { '^%%%%', '^%%{', '^%%top%s*{', '^%%option%s', '^%%[sx]%s+%a' }
local LIFELINES = { '^%s*proc%s+[%w_]+%s*%(', '^%s*func%s+[%w_]+%s*%(', '^[%s*]*@progname%s' }

local function matches(line, patterns)
  return vim.iter(patterns):any(function(pattern)
    return line:find(pattern) ~= nil
  end)
end

--- The first line that only one of the languages allows decides. A new or empty file is LLVM IR.
---@param bufnr integer?
---@return string
function M.detect(_, bufnr)
  local is_loaded = bufnr and vim.api.nvim_buf_is_loaded(bufnr)
  local in_comment = false
  for _, line in ipairs(is_loaded and vim.api.nvim_buf_get_lines(bufnr, 0, LINES_READ, false) or {}) do
    in_comment = in_comment or line:find('^%s*/%*') ~= nil
    if matches(line, LIFELINES) then
      return 'lifelines'
    elseif in_comment then
      in_comment = not line:find('*/', 1, true)
    elseif matches(line, LLVM) then
      return 'llvm'
    elseif matches(line, FLEX) then
      return 'lex'
    end
  end
  return 'llvm'
end

return M
