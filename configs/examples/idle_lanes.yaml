# A block is cut into warps of 32 lanes, and the last warp takes a whole issue slot however few
# threads it has: 33 threads cost as much as 64, and 100 as much as 128. See "lanes active".
buffers:
  of_33: {type: u32, expect: [32, 1], print: true}
  of_100: {type: u32, expect: [32, 32, 32, 4], print: true}
  of_128: {type: u32, expect: [32, 32, 32, 32], print: true}
launches:
  - {kernel: ../../kernels/idle_lanes.kir, grid: 1, block: 33, args: [of_33]}
  - {kernel: ../../kernels/idle_lanes.kir, grid: 1, block: 100, args: [of_100]}
  - {kernel: ../../kernels/idle_lanes.kir, grid: 1, block: 128, args: [of_128]}
