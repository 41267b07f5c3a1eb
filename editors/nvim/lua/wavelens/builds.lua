-- The subcommands of :Wavelens in a Python, HIP or OpenCL buffer.
local kernels = require('wavelens.kernels')
local server = require('wavelens.server')
local side_window = require('wavelens.side_window')

local M = {}

local ATTACH_TIMEOUT_MS = 30000

local function at_cursor(bufnr)
  return server.at_cursor(bufnr, { line = vim.fn.line('.') - 1, character = 0 })
end

--- `on_problem` says whether it has dealt with the problem. If not, that is reported.
local function request(bufnr, method, params, on_result, on_problem)
  kernels.client(bufnr):request(method, params, function(problem, result)
    if not problem then
      on_result(result ~= vim.NIL and result or nil)
    elseif not (on_problem and on_problem(problem)) then
      server.report(problem.message)
    end
  end, bufnr)
end

local function execute(bufnr, command, argument, ...)
  argument.uri = vim.uri_from_bufnr(bufnr)
  request(bufnr, 'workspace/executeCommand', { command = command, arguments = { argument } }, ...)
end

--- The ISA view and the lane map follow a cursor in the IR, so that is opened for them too.
local function show_ir(bufnr, then_show)
  request(bufnr, 'wavelens/irOfLine', at_cursor(bufnr), function(place)
    if not place then
      return vim.notify('wavelens: this line became no code in any current build')
    end
    local ir = vim.uri_to_bufnr(place.uri)
    if vim.fn.win_gotoid(vim.fn.bufwinid(ir)) == 0 then
      vim.cmd('belowright sbuffer ' .. ir)
    end
    vim.cmd(('normal! %dG^zz'):format(place.line + 1))
    if then_show then
      vim.wait(ATTACH_TIMEOUT_MS, function()
        return server.client(ir) ~= nil
      end)
      then_show(ir)
    end
  end)
end

function M.ir(bufnr)
  show_ir(bufnr)
end

function M.isa(bufnr)
  show_ir(bufnr, require('wavelens.isa').show)
end

function M.lanes(bufnr)
  show_ir(bufnr, require('wavelens.lanes').show)
end

local function describe(build)
  local standing = build.standing and build.standing ~= 'current' and (' (%s)'):format(build.standing) or ''
  return ('%s%s  %s'):format(build.label, standing, build.figures or '')
end

function M.build(bufnr)
  local place = at_cursor(bufnr)
  request(bufnr, 'wavelens/builds', place, function(builds)
    if #builds == 0 then
      return vim.notify('wavelens: this kernel has no current build')
    end
    table.insert(builds, 1, { label = 'All current builds' })
    vim.ui.select(builds, { prompt = 'Which build to show', format_item = describe }, function(chosen)
      if chosen then
        execute(bufnr, 'wavelens.setBuild', { position = place.position, build = chosen.uri }, function() end)
      end
    end)
  end)
end

function M.kernels(bufnr)
  request(bufnr, 'wavelens/kernels', at_cursor(bufnr), function(found)
    local text = found.text ~= '' and found.text or 'There is no current build.'
    side_window.show('builds', 'text', table.concat({ text, unpack(found.remarks) }, '\n'))
  end)
end

function M.compile(bufnr, words)
  vim.api.nvim_buf_call(bufnr, vim.cmd.update)
  execute(bufnr, 'wavelens.compileSourceFile', { mcpu = words[1] }, function()
    vim.notify('wavelens: compiled')
  end, function(problem)
    local gpus = vim.tbl_get(problem, 'data', 'gpus')
    if gpus then
      vim.ui.select(gpus, { prompt = 'Which GPU to compile for' }, function(gpu)
        return gpu and M.compile(bufnr, { gpu })
      end)
    end
    return gpus
  end)
end

return M
