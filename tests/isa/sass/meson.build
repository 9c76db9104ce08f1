suites += {
  'folder': 'isa/sass',
  'tests': ['lift', 'meanings', 'cubin', 'fatbin'],
  'shared': files('listings.c'),
}
