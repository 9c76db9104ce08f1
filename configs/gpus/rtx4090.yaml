# NVIDIA GeForce RTX 4090 (Ada).
# Not checked against a card; what it leaves out is the H100's.
format: 1
name: rtx4090
card: NVIDIA GeForce RTX 4090

published:
  # From NVIDIA's cuda_occupancy.h and libcu++'s arch_traits.h.
  gpu.compute_capability: 89
  limit.block_threads: 1024
  limit.block_z: 64
  limit.grid_x: 2147483647
  limit.grid_yz: 65535
  limit.thread_registers: 255
  limit.block_shared_bytes: 48KiB
  sm.schedulers: 4
  sm.registers: 65536
  sm.register_unit: 256
  sm.warps: 48
  sm.blocks: 24
  sm.block_barriers: 0
  cluster.blocks: 0
  shared.bytes: 100KiB
  shared.unit: 128
  shared.reserved_bytes: 1KiB
  shared.carveouts_kib: 0 8 16 32 64 100
  # From NVIDIA's specifications of the card: 82.6 TFLOPS in f32 and f16, and 1.29 in f64;
  # on the tensor cores, 165 with sums in f32 and 330 with sums in f16.
  gpu.clock_mhz: 2520
  gpu.memory_bytes: 24GiB
  sm.count: 128
  l1.bytes: 128KiB
  l2.bytes: 72MiB
  dram.bus_bits: 384
  l2.partitions: 1
  fp32.interval: 1
  fp16.interval: 2
  fp64.interval: 64
  tensor.interval: 32
  mma.narrow_speedup: 2
  mma.f64_madds: 2
  # From the stall counts that ptxas 13.0 gives a chain of dependent instructions.
  fp32.latency: 4
  fp16.latency: 4
  tensor.latency: 24
  # From Luo et al., arXiv 2402.13499: 542 in DRAM.
  shared.latency: 30
  l1.latency: 43
  l2.latency: 273
  dram.latency: 269

assumed:
  gpu.launch_cycles: 4500
  fp64.latency: 64
  convert64: {latency: 64, interval: 64}
  lsu.queue: 5
  lsu.pool: 0
  lsu.interval: 2
  l1.requests: 256
  l1.read_bytes: 64
  gpc.sms: 12
  gpc.read_bytes: 192
  gpc.write_bytes: 160
  l2.slices: 36
  l2.far_cycles: 0
  # 92%, 87% and 42% of the bus's 1008 GB/s.
  dram.gb_per_s: 927
  dram.write_gb_per_s: 877
  dram.scattered_gb_per_s: 423
  dram.access_bytes: 32
  dram.refresh_interval: 4790
  dram.refresh_cycles: 300
  dram.turnaround_cycles: 180
  # PCI Express 4.
  memcpy.to_device_gb_per_s: 24
  memcpy.to_host_gb_per_s: 26
  cublas: {f32_madds: 100, f64_madds: 1.9, tf32_madds: 115, f16_madds: 240, b8_madds: 900}
