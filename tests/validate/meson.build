mock_card = executable('mock_card', 'mock_card.c', protocol_sources, dependencies: core)

# The programs are those that tests/runtime/ compiles.
foreach name : ['calibrate', 'digest', 'live', 'opcodes', 'programs', 'random', 'records']
  suites += {
    'folder': 'validate',
    'tests': [name],
    'shared': files('harness.c'),
    'dependencies': [validation],
    'depends': [warpsim, mock_card, tracer] + (name == 'programs' ? compiled : []),
    'env': {
      'WARPSIM': warpsim.full_path(),
      'MOCK_CARD': mock_card.full_path(),
      'PROGRAMS': meson.project_build_root() / 'tests/runtime',
    },
  }
endforeach
