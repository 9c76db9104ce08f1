suites += {
  'folder': 'cli',
  'tests': ['advice', 'inspect', 'outputs', 'run'],
  'shared': command_sources,
  'dependencies': [front],
  'depends': [warpsim],
  'env': {'BUILD_ROOT': meson.project_build_root()},
}
suites += {
  'folder': 'cli',
  'tests': ['plugin', 'slurm', 'slurm_sites', 'sweep', 'sweep_inputs'],
  'shared': command_sources + files('sweep_rig.c'),
  'dependencies': [front],
  'depends': [warpsim],
  'env': {'BUILD_ROOT': meson.project_build_root()},
}
suites += {
  'folder': 'cli',
  'tests': ['page', 'records', 'streams', 'views'],
  'shared': command_sources + files('views_rig.c'),
  'dependencies': [front],
  'depends': [warpsim],
  'env': {'BUILD_ROOT': meson.project_build_root()},
}
