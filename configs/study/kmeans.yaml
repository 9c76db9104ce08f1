# Each point's nearest centre. A warp rereads 4 KiB, so an SM's warps together overflow L1.
params: {threads: 46080, centres: 3}
buffers:
  points: {type: f32, count: [$threads, 32], fill: {random: [0, 1]}}
  centres: {type: f32, count: [$centres, 32], fill: {random: [0, 1]}}
  nearest: {type: u32, count: $threads}
launches:
  - {kernel: ../../kernels/study/kmeans.kir, threads: $threads, block: 256, args: [points, centres, nearest, $centres]}
