# scripts/fuzz links and runs these. Compiling them here keeps them in step with the readers.
static_library('fuzz_targets',
  'binary.c', 'config.c', 'disassembly.c', 'fuzz.c', 'kir.c', 'npy.c', 'ptx.c', 'record.c',
  dependencies: core,
)
