# Escape times: no loads, and a critical warp in each block.
params: {threads: 46080, limit: 32}
buffers:
  times: {type: u32, count: $threads}
launches:
  - {kernel: ../../kernels/study/mandelbrot.kir, threads: $threads, block: 256, args: [times, $limit]}
