# An H100's SM has 228 KiB of shared memory, and keeps 1 KiB for each block. Blocks that ask for
# 16 KiB fit eight times, which is all the warps there are; with 48 KiB four fit, and with 100 KiB two.
# Run it with --cold, so that the first launch does not warm the caches for the others.
buffers:
  links: {type: u32, count: 262144, fill: {random: [0, 262144], seed: 1}}
  ends: {type: u32, count: 270336}
launches:
  - &walk {kernel: ../../kernels/follow_links.kir, threads: 270336, block: 256, args: [links, ends, 8], shared: 16KiB}
  - {<<: *walk, shared: 48KiB}
  - {<<: *walk, shared: 100KiB}
