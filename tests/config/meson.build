suites += {'folder': 'config', 'tests': ['npy', 'values'], 'dependencies': [front]}
suites += {
  'folder': 'config',
  'tests': ['config', 'examples', 'study'],
  'shared': files('simulate.c'),
  'dependencies': [front],
}
