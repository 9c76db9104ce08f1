# Adding up an array in two launches: one sum for each block, then the sum of those. Blocks cannot
# wait for each other, so the end of a launch is the barrier between the stages. Within a block, more
# and more warps wait at the barrier as the tree narrows.
params: {n: 1000000, blocks: 528}
buffers:
  numbers: {type: f32, count: $n, fill: {random: [0, 1], seed: 1}}
  parts: {type: f32, count: $blocks}
  sum: {type: f32, count: 1, print: true}
launches:
  - {kernel: ../../kernels/reduction.kir, grid: $blocks, block: 256, args: [numbers, parts, $n]}
  - {kernel: ../../kernels/reduction.kir, grid: 1, block: 256, args: [parts, sum, $blocks]}
