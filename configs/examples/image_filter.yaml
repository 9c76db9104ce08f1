# A two-dimensional grid. 1920x1080 pixels in blocks of 16x16 make 120x68 = 8,160 blocks, and half
# of the last row of blocks is outside the image. Block (5,3), thread (7,4) has x = 5*16 + 7 and
# y = 3*16 + 4, so it handles pixel 52*1920 + 87 = 99,927. Try --set pixel=0.
params: {pixel: 99927}
buffers:
  image: {type: u8, count: [1080, 1920], fill: {random: [0, 256], seed: 1}}
  blurred: {type: u8, count: [1080, 1920]}
launches:
  - kernel: ../../kernels/image_filter.kir
    threads: [1920, 1080]
    block: [16, 16]
    symbols: {weights: {u32: [1, 2, 1]}}
    args: [image, blurred, 1920, 1080, $pixel]
