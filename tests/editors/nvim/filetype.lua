local t = require('support')

vim.lsp.enable('wavelens', false)
for index, case in ipairs({
  { 'llvm', 'll', '' },
  { 'llvm', 'llir', '%%' },
  { 'llvm', 'll', '\n%pair = type { i32, i32 }' },
  { 'llvm', 'll', '%s = type opaque' },
  { 'llvm', 'll', '/*\n%% is not Flex here\n*/\ndeclare void @f()' },
  { 'llvm', 'll', '@"a b" = global i32 0' },
  { 'lex', 'll', '%option noyywrap\n%%\n. ;' },
  { 'lex', 'll', '/* Scans the target language;\n   define tokens below. */\n%{\n#define N 1\n%}' },
  { 'lex', 'll', 'DIGIT [0-9]\n%%\n{DIGIT}+\n  ;' },
  { 'lifelines', 'll', '/*\n * @progname tree.ll\n */\nproc main() {}' },
}) do
  local expected, extension, text = unpack(case)
  local name = ('case%d.%s'):format(index, extension)
  vim.fn.writefile(vim.split(text, '\n'), name)
  vim.cmd.edit(name)
  t.equal({ text, vim.bo.filetype }, { text, expected })
end
t.equal(vim.filetype.match({ filename = 'unread.ll' }), 'llvm')
