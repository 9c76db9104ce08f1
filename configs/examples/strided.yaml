# Memory moves in sectors of 32 bytes. A warp that loads 32 neighbouring floats touches 4 sectors; with
# a stride of 2 it touches 8, and with 8 or more it touches 32, using an eighth of what it moves.
buffers:
  in: {type: f32, count: 2097152, fill: iota}
  stride_1: {type: f32, count: 262144}
  stride_2: {type: f32, count: 262144}
  stride_8: {type: f32, count: 262144}
launches:
  - {kernel: ../../kernels/strided.kir, threads: 262144, block: 256, args: [in, stride_1, 1]}
  - {kernel: ../../kernels/strided.kir, threads: 262144, block: 256, args: [in, stride_2, 2]}
  - {kernel: ../../kernels/strided.kir, threads: 262144, block: 256, args: [in, stride_8, 8]}
