suites += {
  'folder': 'isa/ptx',
  'tests': ['calls', 'contract', 'instructions', 'read'],
  'shared': files('snippet.c'),
}
