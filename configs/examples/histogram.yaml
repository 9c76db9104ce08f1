# Atomics on global memory against atomics on shared memory. The fewer the distinct values, the more
# they collide: try --set values=2.
params: {n: 500000, values: 256}
buffers:
  bytes: {type: u8, count: $n, fill: {random: [0, $values], seed: 1}}
  direct: {type: u32, count: 256, print: 8}
  staged: {type: u32, count: 256, print: 8}
launches:
  - {kernel: ../../kernels/histogram.kir, entry: histogram_global, grid: 132, block: 256, args: [bytes, direct, $n]}
  - {kernel: ../../kernels/histogram.kir, entry: histogram_shared, grid: 132, block: 256, args: [bytes, staged, $n]}
