core_sources += files(
  'declarations.c',
  'forms.c',
  'instruction.c',
  'lexer.c',
  'names.c',
  'number.c',
  'reader.c',
)
