-- No root markers: the server finds each file's wavelens.toml itself, so one server does for all files.
---@type vim.lsp.Config
return {
  cmd = { require('wavelens.server').executable(), 'serve' },
  filetypes = { 'llvm' },
  before_init = function(params, config)
    -- With these, the first diagnostics already follow the settings.
    local settings = vim.tbl_get(config, 'settings', 'wavelens')
    if settings and next(settings) then
      params.initializationOptions = settings
    end
  end,
  commands = {
    ['wavelens.pickTarget'] = function(_, context)
      require('wavelens.target').pick(context.bufnr)
    end,
  },
}
