--- Neovim's own way of sending a lens's command would show a refusal as an error code.
local function send(command, context)
  require('wavelens.server').execute_async(context.bufnr, command.command, command.arguments[1])
end

local function compare(command, context)
  require('wavelens.compiler').compare(context.bufnr, command)
end

-- No root markers: the server finds each file's wavelens.toml itself, so one server does for all files.
---@type vim.lsp.Config
return {
  cmd = { require('wavelens.server').executable(), 'serve' },
  filetypes = { 'llvm' },
  -- The server offers these in code actions and lenses only to a client that lists them.
  capabilities = { experimental = { commands = { 'wavelens.showLaneMap', 'wavelens.editArguments', 'wavelens.showDumpDiff' } } },
  before_init = function(params, config)
    -- With these, the first diagnostics already follow the settings.
    local options = vim.tbl_extend('force', {}, vim.tbl_get(config, 'settings', 'wavelens') or {})
    -- Some plugins fill `settings` from a project's files, so the program to run never comes from there.
    options.llc = vim.tbl_get(config, 'init_options', 'llc')
    if next(options) then
      params.initializationOptions = vim.tbl_extend('keep', options, config.init_options or {})
    end
  end,
  commands = {
    ['wavelens.pickTarget'] = function(_, context)
      require('wavelens.target').pick(context.bufnr)
    end,
    ['wavelens.showIsa'] = function(command, context)
      require('wavelens.isa').show(context.bufnr, command.arguments[2])
    end,
    ['wavelens.showLaneMap'] = function()
      require('wavelens.lanes').show()
    end,
    ['wavelens.editArguments'] = function(command, context)
      require('wavelens.running').ask_for_arguments(context.bufnr, command.arguments[2])
    end,
    ['wavelens.showDumpDiff'] = function(command, context)
      require('wavelens.dumps').show(context.bufnr, command.arguments[2])
    end,
    ['wavelens.compareFix'] = compare,
    ['wavelens.compareByRunning'] = compare,
    ['wavelens.runFunction'] = send,
    ['wavelens.stopRun'] = send,
    ['wavelens.runTestLines'] = send,
    -- A lens that only tells something.
    [''] = function() end,
  },
  handlers = {
    ['window/showMessage'] = function(_, params)
      -- Neovim's own handler would put the server's name before a message that starts with it.
      vim.notify(params.message, vim.log.levels[params.type == vim.lsp.protocol.MessageType.Info and 'INFO' or 'WARN'])
    end,
    ['wavelens/runChanged'] = function()
      require('wavelens.lanes').refresh()
    end,
    ['wavelens/isaChanged'] = function(_, params)
      require('wavelens.isa').refresh(vim.uri_to_bufnr(params.uri))
    end,
  },
}
