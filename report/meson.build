front_sources += files(
  'comparison.c',
  'csv.c',
  'json.c',
  'report.c',
  'table.c',
  'text.c',
)
