core_sources += files(
  'alloc.c',
  'error.c',
  'file.c',
  'names.c',
  'process.c',
  'vector.c',
)
