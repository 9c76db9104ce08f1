core_sources += files(
  'cubin.c',
  'target.c',
)
