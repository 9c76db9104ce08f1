suites += {'folder': 'sim', 'tests': ['occupancy', 'settings', 'standstill']}
suites += {
  'folder': 'sim', 'tests': ['determinism', 'execution', 'policies', 'timing'], 'shared': files('rig.c'),
}
