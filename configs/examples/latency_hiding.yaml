# Little's law: work in flight = latency x throughput. The teaching GPU finishes 8 multiply-adds a
# cycle and each takes 24 cycles, so it needs 192 in flight, which is six warps' worth. One, three and
# six warps all take about the same time; twelve take twice as long. The last launch gets there
# another way, with one warp that has six independent chains.
gpu: teaching
params: {rounds: 200}
buffers:
  one_chain: {type: f32, count: 384}
  six_chains: {type: f32, count: 32}
launches:
  - &warps {kernel: ../../kernels/chains.kir, entry: one_chain, grid: 1, block: 32, args: [one_chain, 0.999, $rounds]}
  - {<<: *warps, block: 96}
  - {<<: *warps, block: 192}
  - {<<: *warps, block: 384}
  - {<<: *warps, entry: six_chains, args: [six_chains, 0.999, $rounds]}
