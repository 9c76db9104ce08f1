# One step of heat diffusion: short, regular and coalesced.
params: {threads: 46080}
buffers:
  old: {type: f32, count: $threads, fill: {random: [0, 1]}}
  new: {type: f32, count: $threads}
launches:
  - {kernel: ../../kernels/study/stencil.kir, threads: $threads, block: 256, args: [old, new, $threads]}
