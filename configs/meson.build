presets = []
foreach name : ['h100', 'h200', 'a100', 'v100', 'rtx4090', 'gtx480', 'teaching']
  presets += files('gpus' / name + '.yaml')
endforeach
core_sources += custom_target('presets', input: presets, output: 'presets.c', capture: true,
  command: [find_program('../scripts/embed-presets'), '@INPUT@'],
)
