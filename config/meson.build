front_sources += files(
  'buffers.c',
  'config.c',
  'device.c',
  'launch.c',
  'npy.c',
  'packing.c',
  'selection.c',
  'signature.c',
  'simulator.c',
  'steps.c',
  'tolerance.c',
  'values.c',
)
