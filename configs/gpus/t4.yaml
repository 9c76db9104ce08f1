# NVIDIA T4 (Turing), at its boost clock, which its 70 W seldom allow for long.
# Not checked against a card; what it leaves out is the H100's.
format: 1
name: t4
card: Tesla T4

published:
  # From NVIDIA's cuda_occupancy.h and libcu++'s arch_traits.h.
  gpu.compute_capability: 75
  limit.block_threads: 1024
  limit.block_z: 64
  limit.grid_x: 2147483647
  limit.grid_yz: 65535
  limit.thread_registers: 255
  limit.block_shared_bytes: 48KiB
  sm.schedulers: 4
  sm.registers: 65536
  sm.register_unit: 256
  sm.warps: 32
  sm.blocks: 16
  sm.block_barriers: 0
  cluster.blocks: 0
  shared.bytes: 64KiB
  shared.unit: 256
  shared.reserved_bytes: 0
  shared.carveouts_kib: 32 64
  # From NVIDIA's specifications of the card: 8.1, 16.3 and 0.25 TFLOPS in f32, f16 and f64,
  # and 65 on the tensor cores.
  gpu.clock_mhz: 1590
  gpu.memory_bytes: 16GiB
  sm.count: 40
  l1.bytes: 96KiB
  l2.bytes: 4MiB
  dram.bus_bits: 256
  l2.partitions: 1
  pipe.fp32: multiply
  pipe.fp16: tensor
  fp32.interval: 2
  fp16.interval: 2
  fp64.interval: 64
  tensor.interval: 16
  # From the stall counts that ptxas 13.0 gives a chain of dependent instructions.
  fp32.latency: 4
  fp16.latency: 6
  tensor.latency: 14
  # From Jia et al., arXiv 1903.07486: 296 in DRAM.
  l1.data_bytes: 64
  shared.latency: 19
  l1.latency: 32
  l2.latency: 188
  dram.latency: 108

assumed:
  gpu.launch_cycles: 3500
  fp64.latency: 48
  convert64: {latency: 48, interval: 64}
  mma.f64_madds: 2
  lsu.queue: 5
  lsu.pool: 0
  lsu.interval: 2
  l1.requests: 128
  l1.read_bytes: 64
  gpc.sms: 8
  gpc.read_bytes: 160
  gpc.write_bytes: 128
  l2.slices: 32
  l2.far_cycles: 0
  l2.slice_bytes: 32
  # 92%, 87% and 42% of the bus's 320 GB/s.
  dram.gb_per_s: 294
  dram.write_gb_per_s: 278
  dram.scattered_gb_per_s: 134
  dram.access_bytes: 32
  dram.refresh_interval: 3020
  dram.refresh_cycles: 190
  dram.turnaround_cycles: 115
  # PCI Express 3.
  memcpy.to_device_gb_per_s: 12
  memcpy.to_host_gb_per_s: 13
  cublas: {f32_madds: 58, f64_madds: 1.9, tf32_madds: 58, f16_madds: 420, b8_madds: 840}
