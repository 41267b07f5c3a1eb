-- No root markers: the server finds each file's wavelens.toml itself, so one server does for all files.
---@type vim.lsp.Config
return {
  cmd = { require('wavelens.server').executable(), 'serve' },
  filetypes = { 'llvm' },
  -- The server offers these in code actions only to a client that lists them.
  capabilities = { experimental = { commands = { 'wavelens.showLaneMap' } } },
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
    ['wavelens.compareFix'] = function(command, context)
      require('wavelens.compiler').compare(context.bufnr, command.arguments[1])
    end,
  },
  handlers = {
    ['window/showMessage'] = function(_, params)
      -- Neovim's own handler would put the server's name before a message that starts with it.
      vim.notify(params.message, vim.log.levels[params.type == vim.lsp.protocol.MessageType.Info and 'INFO' or 'WARN'])
    end,
    ['wavelens/isaChanged'] = function(_, params)
      require('wavelens.isa').refresh(vim.uri_to_bufnr(params.uri))
    end,
  },
}
