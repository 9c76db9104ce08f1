front_sources += files(
  'comparison.c',
  'json.c',
  'report.c',
  'table.c',
  'text.c',
)
