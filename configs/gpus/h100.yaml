# NVIDIA H100 SXM5 (Hopper). What the other descriptions leave out comes from here.
format: 1
name: h100
card: NVIDIA H100 80GB HBM3

published:
  gpu.clock_mhz: 1980
  gpu.memory_bytes: 80GiB
  gpu.compute_capability: 90
  gpu.control_bits: true
  limit.block_threads: 1024
  limit.block_z: 64
  limit.grid_x: 2147483647
  limit.grid_yz: 65535
  limit.thread_registers: 255
  limit.block_shared_bytes: 48KiB
  sm.count: 132
  sm.schedulers: 4
  sm.warps: 64
  sm.blocks: 32
  sm.registers: 65536
  sm.register_unit: 256
  shared.bytes: 228KiB
  shared.unit: 128
  shared.reserved_bytes: 1KiB
  shared.carveouts_kib: 0 8 16 32 64 100 132 164 196 228
  shared.banks: 32
  lsu.release_cycles: 10
  l1.bytes: 256KiB
  l1.data_bytes: 128
  gpc.sms: 18
  l2.bytes: 50MiB
  l2.slices: 80
  l2.partitions: 2
  uniform: {latency: 4, interval: 2}

measured:
  gpu.launch_cycles: 3800
  dispatch.order: round-robin
  dispatch.interval: 1.19
  dispatch.warp_interval: 2
  dispatch.latency: 295
  sm.policy: gtlr
  sm.register_banks: 2
  sm.branch_cycles: 5
  sm.switch_cycles: 12
  sm.barrier_cycles: 12
  sm.barrier_warp_cycles: 2
  sm.adu_interval: 2
  sm.replay_cycles: 11
  shared.latency: 23
  lsu.interval: 1
  lsu.operand_cycles: 2
  lsu.return_bytes: 100
  lsu.wavefront_latency: 2
  l1.latency: 32
  l1.tag_lines: 4
  l1.requests: 1000
  l1.request_interval: 1
  l1.read_bytes: 117
  l1.write_bytes: 32
  l1.cold_cycles: 600
  gpc.read_bytes: 550
  gpc.write_bytes: 276
  constant.bytes: 2KiB
  constant.miss_cycles: 73
  constant.cold_cycles: 600
  icache.bytes: 32KiB
  icache.miss_cycles: 10
  icache.cold_cycles: 270
  l2.latency: 283
  l2.far_cycles: 179
  l2.request_interval: 1.19
  l2.write_interval: 1.5
  l2.partial_cycles: 1.05
  l2.atomic_cycles: 1.45
  l2.float_atomic_cycles: 3.47
  l2.fence_cycles: 650
  l2.dirty_fraction: 0.5
  l2.partial_fraction: 0.125
  dram.gb_per_s: 3210
  dram.write_gb_per_s: 3220
  dram.scattered_gb_per_s: 2080
  dram.access_bytes: 64
  dram.latency: 290
  int: {latency: 4, interval: 2}
  imad: {latency: 4, interval: 2}
  imad_wide: {latency: 9, interval: 4}
  fp32: {latency: 4, interval: 1}
  fp16: {latency: 4, interval: 2}
  fp64: {latency: 8, interval: 2}
  sfu: {latency: 17, interval: 8}
  convert: {latency: 17, interval: 8}
  convert64: {latency: 19, interval: 9}
  divide: {latency: 57, interval: 17}
  tensor: {latency: 24, interval: 6.2}
  special: {latency: 25, interval: 4}
  constant: {latency: 28, interval: 2}
  vote: {latency: 13, interval: 2}
  shuffle: {latency: 24, interval: 2}
  redux: {latency: 36, interval: 2}
  match: {latency: 29, interval: 3}

assumed:
  sm.sfu_queue: 8
  shared.atomic_cycles: 2
  lsu.queue: 10
  l2.slice_bytes: 53.8
  l2.link_bytes: 2150
  dram.refresh_interval: 7722
  dram.refresh_cycles: 400
  dram.write_batch: 32
  dram.turnaround_cycles: 50
  policy.fair_from_minimum: false
  memory: {latency: 1, interval: 1}
  branch: {latency: 1, interval: 2}
  barrier: {latency: 1, interval: 2}
  none: {latency: 1, interval: 0}
