# A sum for each block, by a tree in shared memory: most of the time goes at barriers.
params: {threads: 46080}
buffers:
  numbers: {type: f32, count: $threads, fill: {random: [0, 1]}}
  sums: {type: f32, count: $threads}
launches:
  - {kernel: ../../kernels/reduction.kir, threads: $threads, block: 256, args: [numbers, sums, $threads]}
