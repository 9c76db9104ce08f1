# An angular-correlation histogram: arithmetic, searches of uneven length and shared atomics.
params: {threads: 46080, pairs: 8}
buffers:
  many: {type: f32, count: [$threads, 4], fill: {random: [-1, 1]}}
  few: {type: f32, count: [$pairs, 4], fill: {random: [-1, 1]}}
  histogram: {type: u32, count: 8}
launches:
  - {kernel: ../../kernels/study/angles.kir, threads: $threads, block: 256, args: [many, few, histogram, $pairs]}
