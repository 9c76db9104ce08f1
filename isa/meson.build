core_sources += files(
  'ir.c',
  'module.c',
  'ops.c',
)
