# A matrix product small enough to check by hand. The naive kernel needs nine threads; the tiled one
# always works in blocks of 32x32, and here nearly all of that is waste.
buffers:
  a: {type: f32, count: [3, 3], values: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}
  b: {type: f32, count: [3, 3], values: [[9, 8, 7], [6, 5, 4], [3, 2, 1]]}
  naive: &product
    type: f32
    count: [3, 3]
    expect: [[30, 24, 18], [84, 69, 54], [138, 114, 90]]
    print: true
  tiled: *product
launches:
  - {kernel: ../../kernels/matmul.kir, entry: matmul_naive, grid: 1, block: [3, 3], args: [a, b, naive, 3]}
  - {kernel: ../../kernels/matmul.kir, entry: matmul_tiled, grid: 1, block: [32, 32], args: [a, b, tiled, 3]}
