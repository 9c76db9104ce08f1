# A 2x2 grid of 4x3 blocks. Each thread prints its indices, and `owner` is the 8x6 picture of which
# block has which element. x varies fastest, so thread (1,2) is lane 2*4 + 1 = 9. Blocks print in no
# promised order.
buffers:
  owner: {type: u32, count: [6, 8], print: true}
launches:
  - {kernel: ../../kernels/indices.kir, grid: [2, 2], block: [4, 3], args: [owner]}
