# Half of the threads take each arm of an if/else. In the first launch whole warps agree (bit 32).
# In the second, odd and even lanes part (bit 1), so every warp runs both arms with half its lanes
# off: 23 instructions in place of 15, for the same work.
gpu: teaching
buffers:
  in: {type: u32, count: 4096, fill: iota}
  by_warp: {type: u32, count: 4096}
  by_lane: {type: u32, count: 4096}
launches:
  - {kernel: ../../kernels/divergence.kir, threads: 4096, block: 256, args: [in, by_warp, 32]}
  - {kernel: ../../kernels/divergence.kir, threads: 4096, block: 256, args: [in, by_lane, 1]}
