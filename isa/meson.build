core_sources += files(
  'fatbin.c',
  'ir.c',
  'mnemonic.c',
  'module.c',
  'ops.c',
  'verify.c',
)
subdir('sass')
