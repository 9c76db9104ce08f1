suites += {'folder': 'sim', 'tests': ['occupancy', 'settings', 'standstill']}
suites += {
  'folder': 'sim', 'tests': ['determinism', 'execution', 'policies', 'policy_rules', 'timing'], 'shared': files('rig.c'),
}
