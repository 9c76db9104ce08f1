# NVIDIA GeForce GTX 480 (Fermi), the GPU of most papers on warp scheduling. Cycles are those of
# the 700 MHz scheduler clock; the lanes run at twice that.
# Not checked against a card; what it leaves out is the H100's.
format: 1
name: gtx480
card: GeForce GTX 480

# As NVIDIA's deviceQuery reports this card.
published:
  gpu.clock_mhz: 700
  gpu.memory_bytes: 1536MiB
  gpu.compute_capability: 20
  limit.block_threads: 1024
  limit.block_z: 64
  limit.grid_x: 65535
  limit.grid_yz: 65535
  limit.block_shared_bytes: 48KiB
  sm.count: 15
  sm.warps: 48
  sm.registers: 32768
  shared.bytes: 48KiB
  l2.bytes: 768KiB

assumed:
  gpc.merged_reads: 1
  gpu.launch_cycles: 2000
  gpu.control_bits: false
  limit.thread_registers: 63
  dispatch.latency: 100
  sm.schedulers: 2
  sm.policy: rr
  sm.blocks: 8
  sm.block_barriers: 0
  cluster.blocks: 0
  dram.bus_bits: 384
  sm.register_unit: 64
  sm.register_banks: 0
  shared.unit: 128
  shared.reserved_bytes: 0
  shared.carveouts_kib: 16 48
  shared.latency: 25
  lsu.queue: 4
  lsu.pool: 0
  l1.bytes: 64KiB
  l1.latency: 40
  l1.tag_lines: 1
  l1.hits_wait: false # its miss registers merge them
  l1.requests: 32
  l1.read_bytes: 32
  l1.cold_cycles: 250
  l1.reserved_bytes: 0
  l1.index: hash
  l1.tag_banks: 1
  l2.fill_cycles: 0
  gpc.sms: 4
  gpc.read_bytes: 128
  gpc.write_bytes: 128
  constant.bytes: 8KiB
  constant.miss_cycles: 50
  constant.cold_cycles: 250
  icache.bytes: 8KiB
  icache.miss_cycles: 150
  icache.cold_cycles: 250
  sm.barrier_lsu_cycles: 0
  l2.slices: 12
  l2.partitions: 1
  l2.latency: 160
  l2.sector_latency: 0
  l2.far_cycles: 0
  l2.slice_bytes: 32
  l2.fence_cycles: 160
  dram.gb_per_s: 160
  dram.write_gb_per_s: 150
  dram.scattered_gb_per_s: 70
  dram.latency: 150
  dram.refresh_interval: 2730
  dram.refresh_cycles: 80
  dram.write_batch: 32
  dram.turnaround_cycles: 15
  int: {latency: 9, interval: 1}
  imad: {latency: 10, interval: 2}
  imad_wide: {latency: 12, interval: 4}
  fp32: {latency: 9, interval: 1}
  fp16: {latency: 9, interval: 1}
  fp64: {latency: 16, interval: 8}
  sfu: {latency: 20, interval: 8}
  convert: {latency: 11, interval: 2}
  convert64: {latency: 16, interval: 8}
  uniform: {latency: 9, interval: 1}
  cublas: {f32_madds: 40, f64_madds: 7, tf32_madds: 40, f16_madds: 40, b8_madds: 40}
