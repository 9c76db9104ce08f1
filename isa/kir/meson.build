core_sources += files(
  'declarations.c',
  'first_values.c',
  'forms.c',
  'instruction.c',
  'lexer.c',
  'names.c',
  'number.c',
  'reader.c',
)
