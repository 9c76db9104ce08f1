# A GPU small enough to follow on paper: one SM with one scheduler, and 8 FP32 lanes whose results
# take 24 cycles. Launches, branches and instruction fetches cost nothing, and integer bookkeeping
# is quick, so that 8 x 24 = 192 operations in flight are what saturates it.
format: 1
name: teaching

assumed:
  gpc.merged_reads: 1
  gpu.clock_mhz: 1000
  gpu.launch_cycles: 0
  gpu.control_bits: false
  gpu.optimises: false
  dispatch.interval: 0
  dispatch.warp_interval: 0
  dispatch.latency: 0
  sm.count: 1
  sm.schedulers: 1
  sm.policy: rr
  sm.register_banks: 0
  sm.branch_cycles: 0
  sm.switch_cycles: 0
  sm.converge_cycles: 0
  sm.indirect_cycles: 0
  sm.indirect_interval: 0
  sm.barrier_cycles: 0
  sm.barrier_warp_cycles: 0
  sm.barrier_lsu_cycles: 0
  constant.miss_cycles: 0
  constant.cold_cycles: 0
  icache.miss_cycles: 0
  icache.cold_cycles: 0
  icache.cold_sm_cycles: 0
  icache.gpc_bytes: 64MiB
  icache.launch_bytes: 64MiB
  icache.gpc_interval: 0
  printf: {latency: 0, lane_latency: 0, interval: 0, lane_interval: 0, cold_cycles: 0}
  malloc: {latency: 0, lane_latency: 0, interval: 0, lane_interval: 0}
  free: {latency: 0, lane_latency: 0, interval: 0, lane_interval: 0}
  l1.cold_cycles: 0
  l1.reserved_bytes: 0
  l1.index: hash
  l1.tag_banks: 1
  l2.fill_cycles: 0
  l2.cold_dirty_fraction: 0
  l2.bytes: 1MiB
  l2.slices: 1
  l2.partitions: 1
  l2.latency: 200
  l2.sector_latency: 0
  l2.far_cycles: 0
  dram.gb_per_s: 32
  dram.write_gb_per_s: 32
  dram.scattered_gb_per_s: 32
  dram.access_bytes: 32
  dram.latency: 200
  dram.latency_spread: 0
  dram.refresh_interval: 0
  dram.turnaround_cycles: 0
  fp32: {latency: 24, interval: 4}
  int: {latency: 1, interval: 1}
  imad: {latency: 1, interval: 1}
  imad_wide: {latency: 1, interval: 1}
  uniform: {latency: 1, interval: 1}
  special: {latency: 1, interval: 1}
  constant: {latency: 1, interval: 1}
  branch: {latency: 1, interval: 1}
  barrier: {latency: 1, interval: 1}
  cublas: {f32_madds: 6, f64_madds: 3, tf32_madds: 6, f16_madds: 6, b8_madds: 6}
