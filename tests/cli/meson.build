suites += {
  'folder': 'cli',
  'tests': ['inspect', 'run'],
  'shared': command_sources,
  'dependencies': [front],
  'depends': [warpsim],
  'env': {'BUILD_ROOT': meson.project_build_root()},
}
