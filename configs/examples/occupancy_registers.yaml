# An SM's 65,536 registers are divided among its threads: 32 each leave room for all 2,048 threads,
# 64 for 1,024 and 128 for 512. Fewer warps hide less of the loads' latency, so the same work takes
# longer. Run it with --cold, so that the first launch does not warm the caches for the others.
buffers:
  links: {type: u32, count: 262144, fill: {random: [0, 262144], seed: 1}}
  ends: {type: u32, count: 270336}
launches:
  - &walk {kernel: ../../kernels/follow_links.kir, threads: 270336, block: 256, args: [links, ends, 8], registers: 32}
  - {<<: *walk, registers: 64}
  - {<<: *walk, registers: 128}
