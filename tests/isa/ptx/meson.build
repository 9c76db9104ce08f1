suites += {
  'folder': 'isa/ptx',
  'tests': ['calls', 'instructions', 'read'],
  'shared': files('snippet.c'),
}
