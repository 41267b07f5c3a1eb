-- The subcommands of :Wavelens.
local server = require('wavelens.server')
local target = require('wavelens.target')

local M = {}

local WAVE_SIZES = { ['32'] = 32, ['64'] = 64, wave32 = 32, wave64 = 64 }
local DIRECTIONS = { 'next', 'previous' }

local subcommands = {}

function subcommands.fix(bufnr)
  server.execute(bufnr, 'wavelens.applyAllFixes', vim.uri_from_bufnr(bufnr))
end

function subcommands.target(bufnr, words)
  if #words == 0 then
    return target.pick(bufnr)
  elseif #words == 1 and words[1] == 'auto' then
    return target.choose(bufnr, {})
  end
  local choice = {}
  for _, word in ipairs(words) do
    local key = WAVE_SIZES[word] and 'wave_size' or 'mcpu'
    if choice[key] then
      return server.report('usage: :Wavelens target [GPU] [wave32|wave64], or :Wavelens target auto')
    end
    choice[key] = WAVE_SIZES[word] or word
  end
  -- A wave size alone keeps the GPU that was chosen before.
  target.choose(bufnr, vim.tbl_extend('keep', choice, { mcpu = (target.choice(bufnr) or {}).mcpu }))
end

function subcommands.renumber(bufnr)
  local argument = { uri = vim.uri_from_bufnr(bufnr), position = server.position(bufnr) }
  local succeeded, has_changed = server.execute(bufnr, 'wavelens.applyRenumbering', argument)
  if succeeded and not has_changed then
    vim.notify('wavelens: the values are already in order')
  end
end

function subcommands.hints(bufnr)
  local client = server.client(bufnr)
  local settings = client and server.ask(bufnr, 'wavelens/settings')
  local are_sent = not settings or settings.hints.enabled
  if client and not are_sent then
    -- A wavelens.toml or a setting has switched them off, and showing none would change nothing.
    client.settings = vim.tbl_deep_extend('force', client.settings, { wavelens = { hints = { enabled = true } } })
    client:notify('workspace/didChangeConfiguration', { settings = client.settings })
  end
  vim.lsp.inlay_hint.enable(not (are_sent and vim.lsp.inlay_hint.is_enabled({ bufnr = bufnr })), { bufnr = bufnr })
end

function subcommands.lanes()
  require('wavelens.lanes').toggle()
end

function subcommands.source(bufnr)
  require('wavelens.source').go(bufnr)
end

function subcommands.isa(bufnr)
  require('wavelens.isa').show(bufnr)
end

function subcommands.compile(bufnr)
  require('wavelens.compiler').compile(bufnr)
end

function subcommands.cancel(bufnr)
  if not server.client(bufnr) then
    return server.report(server.NOT_ATTACHED)
  end
  local was_compiling, was_running = require('wavelens.compiler').stop(bufnr), require('wavelens.running').stop(bufnr)
  vim.notify((was_compiling or was_running) and 'wavelens: stopped' or 'wavelens: nothing is running')
end

function subcommands.run(bufnr, words)
  if #words == 0 then
    return require('wavelens.running').run(bufnr)
  end
  require('wavelens.running').run_with(bufnr, table.concat(words, ' '))
end

function subcommands.arguments(bufnr)
  require('wavelens.running').ask_for_arguments(bufnr)
end

-- Waves are numbered from 0, as the hardware does, and passes from 1.
for key, first in pairs({ wave = 0, pass = 1 }) do
  subcommands[key] = function(bufnr, words)
    local number = #words == 1 and tonumber(words[1]:match('^%d+$'))
    if not number or number < first then
      return server.report(('usage: :Wavelens %s NUMBER, counted from %d'):format(key, first))
    end
    require('wavelens.running').choose(bufnr, { [key] = number - first })
  end
end

function subcommands.test(bufnr)
  require('wavelens.compiler').run_test(bufnr)
end

function subcommands.checks(bufnr)
  require('wavelens.compiler').regenerate_checks(bufnr)
end

function subcommands.diff(bufnr, words)
  if #words == 0 then
    return require('wavelens.dumps').show(bufnr)
  elseif #words > 1 or not vim.list_contains(DIRECTIONS, words[1]) then
    return server.report('usage: :Wavelens diff [next|previous]')
  end
  require('wavelens.dumps').step(bufnr, words[1])
end

function subcommands.log()
  vim.cmd('botright split + ' .. vim.fn.fnameescape(vim.lsp.log.get_filename()))
end

function subcommands.restart()
  server.restart()
  require('wavelens.kernels').restart()
end

for _, name in ipairs({ 'build', 'ir', 'kernels' }) do
  subcommands[name] = function()
    server.report(('`%s` is for a Triton, HIP or OpenCL file that has a kernel'):format(name))
  end
end

local NAMES = vim.fn.sort(vim.tbl_keys(subcommands))

function M.run(words)
  local subcommand = subcommands[words[1]]
  if not subcommand then
    return server.report(('no subcommand `%s`; there are %s'):format(words[1], table.concat(NAMES, ', ')))
  end
  local bufnr = vim.api.nvim_get_current_buf()
  if require('wavelens.kernels').client(bufnr) then
    subcommand = require('wavelens.builds')[words[1]] or subcommand
  end
  subcommand(vim.b.wavelens_ir or require('wavelens.isa').ir_of(bufnr), vim.list_slice(words, 2))
end

local function target_words()
  local bufnr = vim.api.nvim_get_current_buf()
  local current = server.client(bufnr) and target.get(bufnr)
  local names = vim.tbl_map(function(processor)
    return processor.name
  end, current and target.processors(current) or {})
  return vim.list_extend(names, { 'auto' })
end

local function launch_keys()
  local bufnr = vim.api.nvim_get_current_buf()
  local launch = server.client(bufnr) and require('wavelens.running').launch(bufnr)
  return vim.tbl_map(function(name)
    return name .. '='
  end, vim.list_extend(launch and launch.names or {}, { 'grid', 'group', 'run-shape' }))
end

--- `line` ends at the cursor.
function M.complete(lead, line)
  local before = vim.split(line:match('Wa%a*%s+(.*)') or '', '%s+')
  local candidates = {}
  if #before == 1 then
    candidates = NAMES
  elseif before[1] == 'target' and #before == 2 then
    candidates = target_words()
  elseif before[1] == 'target' and #before == 3 then
    candidates = { 'wave32', 'wave64' }
  elseif before[1] == 'diff' and #before == 2 then
    candidates = DIRECTIONS
  elseif before[1] == 'run' then
    candidates = launch_keys()
  end
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
