# The tutorial's lessons in the IR, at the sizes of CUDA programs that the cards have run.
buffers:
  a: {type: f32, count: 20971520}
  b: {type: f32, count: 20971520}
launches:
  - {kernel: lessons.kir, entry: two_loops, grid: 528, block: 512, args: [a, 1, 600]}
  - {kernel: lessons.kir, entry: two_loops, grid: 528, block: 512, args: [a, 128, 600]}
  - {kernel: lessons.kir, entry: strided_copy, threads: 20971520, block: 256, args: [a, b, 1]}
  - {kernel: lessons.kir, entry: strided_copy, threads: 10485760, block: 256, args: [a, b, 2]}
  - {kernel: lessons.kir, entry: strided_copy, threads: 2621440, block: 256, args: [a, b, 8]}
  - &half {kernel: ../kernels/transpose.kir, entry: direct, grid: [128, 64], block: [32, 8], args: [a, b, 4096]}
  - {<<: *half, entry: tiled, args: [a, b, 4096, 32]}
  - {<<: *half, entry: tiled, args: [a, b, 4096, 33]}
