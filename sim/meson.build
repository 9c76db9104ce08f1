core_sources += files(
  'description.c',
  'occupancy.c',
  'result.c',
  'settings.c',
)
