# Naive and tiled matrix products of 1024x1024, in 1,024 blocks of 32x32 threads each: over 300
# million warp instructions.
params: {n: 1024}
buffers:
  a: {type: f32, count: [$n, $n], fill: {random: [-1, 1], seed: 1}}
  b: {type: f32, count: [$n, $n], fill: {random: [-1, 1], seed: 2}}
  naive: {type: f32, count: [$n, $n], print: 4}
  tiled: {type: f32, count: [$n, $n], print: 4}
launches:
  - kernel: ../../kernels/matmul.kir
    entry: matmul_naive
    threads: [$n, $n]
    block: [32, 32]
    args: [a, b, naive, $n]
  - kernel: ../../kernels/matmul.kir
    entry: matmul_tiled
    threads: [$n, $n]
    block: [32, 32]
    args: [a, b, tiled, $n]
