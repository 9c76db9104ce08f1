# NVIDIA A100 SXM4 80 GB (Ampere).
# Not checked against a card; what it leaves out is the H100's.
format: 1
name: a100
card: NVIDIA A100-SXM4-80GB

published:
  gpu.clock_mhz: 1410
  gpu.memory_bytes: 80GiB
  gpu.compute_capability: 80
  limit.block_threads: 1024
  limit.block_z: 64
  limit.grid_x: 2147483647
  limit.grid_yz: 65535
  limit.thread_registers: 255
  limit.block_shared_bytes: 48KiB
  sm.schedulers: 4
  sm.registers: 65536
  sm.register_unit: 256
  sm.count: 108
  sm.warps: 64
  sm.blocks: 32
  shared.bytes: 164KiB
  shared.unit: 128
  shared.reserved_bytes: 1KiB
  shared.carveouts_kib: 0 8 16 32 64 100 132 164
  shared.latency: 24
  lsu.queue: 5
  lsu.interval: 2
  l1.bytes: 192KiB
  l1.latency: 32
  l2.bytes: 40MiB
  l2.slices: 80
  l2.partitions: 2
  l2.slice_bytes: 64
  fp32: {latency: 4, interval: 2}

assumed:
  gpu.launch_cycles: 3000
  l2.latency: 200
  dram.gb_per_s: 1850
  dram.write_gb_per_s: 1750
  dram.scattered_gb_per_s: 900
  dram.latency: 270
  fp64: {latency: 8, interval: 4}
  tensor: {latency: 32, interval: 8}
