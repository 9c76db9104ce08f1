# Tiling: the second kernel shares what it loads through shared memory. Compare the two launches'
# sectors loaded and their stalls. configs/benchmarks/matmul_1024.yaml is the same at full size.
params: {n: 128}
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
