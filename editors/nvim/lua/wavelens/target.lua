-- Shows and chooses the GPU and wave size of a buffer.
local server = require('wavelens.server')

local M = {}

--- By URI, so that a choice outlives its buffer. The buffer keeps it too, so that it outlives a change of name.
---@type table<string, { mcpu: string?, wave_size: integer? }>
local choices = {}

function M.choice(bufnr)
  return vim.b[bufnr].wavelens_target or choices[vim.uri_from_bufnr(bufnr)]
end

local function keep(bufnr, choice)
  vim.b[bufnr].wavelens_target = choice
  if vim.api.nvim_buf_get_name(bufnr) ~= '' then
    choices[vim.uri_from_bufnr(bufnr)] = choice
  end
end

--- The reply to `wavelens/target` for the function under the cursor.
function M.get(bufnr)
  return server.ask(bufnr, 'wavelens/target')
end

function M.describe(target)
  return target.provenance == '' and target.label or ('%s (%s)'):format(target.label, target.provenance)
end

--- The GPUs of the RUN lines, then the rest.
---@return { name: string, waveSizes: integer[], is_in_run_line: boolean? }[]
function M.processors(target)
  local by_name, first, rest = {}, {}, {}
  for _, processor in ipairs(target.processors) do
    by_name[processor.name] = processor
  end
  for _, name in ipairs(target.runLineCpus) do
    if by_name[name] then
      table.insert(first, vim.tbl_extend('error', by_name[name], { is_in_run_line = true }))
      by_name[name] = nil
    end
  end
  for _, processor in ipairs(target.processors) do
    rest[#rest + 1] = by_name[processor.name]
  end
  return vim.list_extend(first, rest)
end

local function send(bufnr, choice)
  return server.execute(bufnr, 'wavelens.setTarget', {
    uri = vim.uri_from_bufnr(bufnr),
    mcpu = choice.mcpu or vim.NIL,
    waveSize = choice.wave_size or vim.NIL,
  })
end

--- An empty choice leaves the target to the file and the settings.
---@param choice { mcpu: string?, wave_size: integer? }
function M.choose(bufnr, choice)
  if not send(bufnr, choice) then
    return
  end
  keep(bufnr, next(choice) and choice or nil)
  local target = M.get(bufnr)
  if target then
    vim.notify('wavelens: ' .. M.describe(target))
  end
end

--- The server forgets a choice when it restarts, or when the buffer is closed, reloaded or saved under a new name.
function M.restore(bufnr)
  local choice = M.choice(bufnr)
  if choice then
    keep(bufnr, choice)
    vim.schedule(function()
      send(bufnr, choice)
    end)
  end
end

function M.pick(bufnr)
  local target = M.get(bufnr)
  if not target then
    return
  elseif not target.isAmdgpu then
    return vim.notify('wavelens: this file is not for AMDGPU')
  end
  local items = {}
  for _, processor in ipairs(M.processors(target)) do
    for _, size in ipairs(processor.waveSizes) do
      local label = ('%s, wave%d%s'):format(processor.name, size, processor.is_in_run_line and ' (RUN line)' or '')
      table.insert(items, { label = label, choice = { mcpu = processor.name, wave_size = size } })
    end
  end
  if target.isChosen then
    table.insert(items, 1, { label = 'Automatic', choice = {} })
  end
  vim.ui.select(items, {
    prompt = ('Target, now %s:'):format(M.describe(target)),
    format_item = function(item)
      return item.label
    end,
  }, function(item)
    if item then
      M.choose(bufnr, item.choice)
    end
  end)
end

return M
