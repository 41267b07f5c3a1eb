local M = {}

local DIVERGENT = {
  dark = { fg = '#f0a23c', ctermfg = 214, italic = true },
  light = { fg = '#b35900', ctermfg = 130, italic = true },
}

local LINKS = {
  WavelensLinked = 'DiffChange',
  ['@lsp.mod.divergent.llvm'] = 'WavelensDivergent',
  -- Compiler output has `!dbg !12` on nearly every line.
  ['@lsp.type.decorator.llvm'] = 'Comment',
  -- Not one of the protocol's standard token types, so Neovim has no colour for it.
  ['@lsp.type.label.llvm'] = 'Label',
}

function M.define()
  -- A `default` definition would outlive a change of 'background', so the plugin's own colours sit behind a link.
  vim.api.nvim_set_hl(0, 'WavelensDivergentDefault', DIVERGENT[vim.o.background])
  vim.api.nvim_set_hl(0, 'WavelensDivergent', { link = 'WavelensDivergentDefault', default = true })
  for name, link in pairs(LINKS) do
    vim.api.nvim_set_hl(0, name, { link = link, default = true })
  end
end

return M
