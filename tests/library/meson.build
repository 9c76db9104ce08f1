suites += {
  'folder': 'library',
  'tests': ['calls'],
  'dependencies': [declare_dependency(link_with: libwarpsim)],
}
