# A sparse matrix of 4,096 columns, with 1 to 16 entries in a row, times a vector.
params: {threads: 46080}
buffers:
  length: {type: u32, count: $threads, fill: {random: [1, 17]}}
  columns: {type: u32, count: [$threads, 16], fill: {random: [0, 4096]}}
  values: {type: f32, count: [$threads, 16], fill: {random: [-1, 1]}}
  x: {type: f32, count: 4096, fill: {random: [-1, 1]}}
  y: {type: f32, count: $threads}
launches:
  - {kernel: ../../kernels/study/spmv.kir, threads: $threads, block: 256, args: [length, columns, values, x, y]}
