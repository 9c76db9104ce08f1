core_sources += files(
  'fatbin.c',
  'ir.c',
  'module.c',
  'ops.c',
)
subdir('sass')
