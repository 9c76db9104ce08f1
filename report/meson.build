front_sources += files(
  'against.c',
  'comparison.c',
  'comparison_csv.c',
  'csv.c',
  'json.c',
  'report.c',
  'speedups.c',
  'table.c',
  'text.c',
)
