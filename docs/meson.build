doc_dir = get_option('datadir') / 'doc/warpsim'
generate_manual = executable('generate-manual',
  'generate/completion.c', 'generate/main.c', 'generate/man.c', 'generate/settings.c',
  dependencies: core,
)

man_page = custom_target('man-page', output: 'warpsim.1', capture: true,
  command: [generate_manual, 'man', get_option('prefix') / data_dir, get_option('prefix') / doc_dir],
  install: true, install_dir: get_option('mandir') / 'man1',
)
completion = custom_target('completion', output: 'warpsim', capture: true,
  command: [generate_manual, 'completion'],
  install: true, install_dir: get_option('datadir') / 'bash-completion/completions',
)
run_target('settings-page', command: [
  'sh', '-c', '"$1" settings >"$2"', 'sh', generate_manual, meson.current_source_dir() / 'settings.md',
])

install_data('../README.md', install_dir: doc_dir)
install_subdir('.', install_dir: doc_dir / 'docs',
  exclude_directories: 'generate', exclude_files: 'meson.build',
)
