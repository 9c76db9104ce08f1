# The simplest kernel: a million threads that each add two numbers. With so little arithmetic for
# each load, the warps spend their time waiting for memory (long_scoreboard).
params: {n: 1000000, block: 256}
buffers:
  a: {type: f32, count: $n, fill: {random: [0, 1], seed: 1}}
  b: {type: f32, count: $n, fill: iota}
  c: {type: f32, count: $n, print: 4}
launches:
  - kernel: ../../kernels/vector_add.kir
    threads: $n
    block: $block
    args: [a, b, c, $n]
