core_sources += files(
  'instruction.c',
  'module.c',
  'operands.c',
  'printf.c',
)
