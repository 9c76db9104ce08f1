front_sources += files(
  'advice.c',
  'against.c',
  'annotate.c',
  'code.c',
  'comparison.c',
  'comparison_csv.c',
  'controls.c',
  'csv.c',
  'detail.c',
  'energy.c',
  'entries.c',
  'figures.c',
  'json.c',
  'launch.c',
  'letters.c',
  'limits.c',
  'members.c',
  'page.c',
  'perfetto.c',
  'profiles.c',
  'progress.c',
  'record.c',
  'record_line.c',
  'recording.c',
  'report.c',
  'short_names.c',
  'speedups.c',
  'steps.c',
  'table.c',
  'text.c',
  'text_groups.c',
  'timeline.c',
  'totals.c',
  'warps_csv.c',
)

d3 = fs.is_file(get_option('d3')) ? files(get_option('d3')) : []
if d3.length() == 0
  message('No ' + get_option('d3') + ': --html will ask for the package node-d3')
endif
page_parts = {
  'page_head': files('page/head.html'),
  'page_library': d3,
  'page_script': files(
    'page/drawing.js', 'page/speedups.js', 'page/stalls.js', 'page/occupancy.js', 'page/warps.js',
    'page/listing.js', 'page/streams.js', 'page/groups.js',
    'page/lines.js', 'page/limits.js', 'page/tables.js', 'page/main.js',
  ),
}
foreach name, parts : page_parts
  front_sources += custom_target(name, output: name + '.c', capture: true,
    command: [embed_text, name, parts],
  )
endforeach
