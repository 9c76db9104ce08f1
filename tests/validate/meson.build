mock_card = executable('mock_card', 'mock_card.c', protocol_sources, dependencies: core)

suites += {
  'folder': 'validate',
  'tests': ['calibrate', 'digest', 'live', 'opcodes', 'random'],
  'shared': files('harness.c'),
  'dependencies': [validation],
  'depends': [warpsim, mock_card, tracer],
  'env': {'WARPSIM': warpsim.full_path(), 'MOCK_CARD': mock_card.full_path()},
}
