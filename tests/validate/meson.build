mock_card = executable('mock_card', 'mock_card.c', protocol_sources, dependencies: core)

foreach name : ['calibrate', 'digest', 'live', 'opcodes', 'programs', 'random', 'records']
  suites += {
    'folder': 'validate',
    'tests': [name],
    'shared': files('harness.c'),
    'dependencies': [validation],
    'depends': [warpsim, mock_card, tracer],
    'env': {
      'WARPSIM': warpsim.full_path(),
      'MOCK_CARD': mock_card.full_path(),
    },
  }
endforeach
