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
  sm.register_banks: 2
  sm.barrier_cycles: 12
  sm.barrier_warp_cycles: 2
  shared.bytes: 228KiB
  shared.unit: 128
  shared.reserved_bytes: 1KiB
  shared.carveouts_kib: 0 8 16 32 64 100 132 164 196 228
  shared.banks: 32
  shared.latency: 23
  lsu.queue: 8
  lsu.interval: 1
  lsu.operand_cycles: 2
  lsu.return_bytes: 64
  l1.bytes: 256KiB
  l1.latency: 32
  l1.data_bytes: 128
  constant.miss_cycles: 79
  icache.bytes: 128KiB
  l2.bytes: 50MiB
  l2.slices: 80
  l2.partitions: 2
  l2.latency: 258
  l2.far_cycles: 156
  int: {latency: 4, interval: 2}
  imad: {latency: 4, interval: 2}
  fp32: {latency: 4, interval: 1}
  fp16: {latency: 5, interval: 2}
  fp64: {latency: 8, interval: 2}
  sfu: {latency: 17, interval: 8}
  uniform: {latency: 4, interval: 2}

assumed:
  gpu.launch_cycles: 3800
  dispatch.order: round-robin
  dispatch.interval: 1
  dispatch.warp_interval: 1
  dispatch.latency: 200
  sm.policy: cggty
  sm.branch_cycles: 6
  sm.switch_cycles: 10
  shared.atomic_cycles: 2
  l1.tag_lines: 4
  l1.requests: 256
  l1.request_interval: 1
  l1.read_bytes: 64
  l1.write_bytes: 32
  constant.bytes: 2KiB
  constant.cold_cycles: 600
  icache.miss_cycles: 400
  icache.prefetch_lines: 8
  l2.slice_bytes: 64
  l2.request_interval: 1
  l2.link_bytes: 1280
  l2.atomic_cycles: 2
  l2.fence_cycles: 250
  l2.dirty_fraction: 0.5
  dram.gb_per_s: 3100
  dram.write_gb_per_s: 2900
  dram.scattered_gb_per_s: 1500
  dram.access_bytes: 64
  dram.latency: 300
  policy.fair_from_minimum: false
  imad_wide: {latency: 6, interval: 4}
  convert: {latency: 17, interval: 8}
  convert64: {latency: 20, interval: 8}
  divide: {latency: 60, interval: 16}
  tensor: {latency: 32, interval: 4}
  special: {latency: 20, interval: 4}
  constant: {latency: 28, interval: 2}
  vote: {latency: 12, interval: 2}
  shuffle: {latency: 24, interval: 2}
  redux: {latency: 28, interval: 4}
  match: {latency: 30, interval: 8}
  memory: {latency: 1, interval: 1}
  branch: {latency: 1, interval: 2}
  barrier: {latency: 1, interval: 2}
  none: {latency: 1, interval: 0}
