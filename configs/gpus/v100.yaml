# NVIDIA V100 SXM2 32 GB (Volta).
# Not checked against a card; what it leaves out is the H100's.
format: 1
name: v100
card: Tesla V100-SXM2-32GB

published:
  # From NVIDIA's cuda_occupancy.h and libcu++'s arch_traits.h.
  gpu.compute_capability: 70
  limit.block_threads: 1024
  limit.block_z: 64
  limit.grid_x: 2147483647
  limit.grid_yz: 65535
  limit.thread_registers: 255
  limit.block_shared_bytes: 48KiB
  sm.schedulers: 4
  sm.registers: 65536
  sm.register_unit: 256
  sm.warps: 64
  sm.blocks: 32
  sm.block_barriers: 0
  cluster.blocks: 0
  shared.bytes: 96KiB
  shared.unit: 256
  shared.reserved_bytes: 0
  shared.carveouts_kib: 0 8 16 32 64 96
  # From NVIDIA's specifications of the card: 15.7, 31.4 and 7.8 TFLOPS in f32, f16 and f64,
  # and 125 on the tensor cores.
  gpu.clock_mhz: 1530
  gpu.memory_bytes: 32GiB
  sm.count: 80
  l1.bytes: 128KiB
  l2.bytes: 6MiB
  dram.bus_bits: 4096
  l2.partitions: 1
  pipe.fp32: multiply
  pipe.fp16: fp32
  fp32.interval: 2
  fp16.interval: 2
  fp64.interval: 4
  tensor.interval: 16
  # From Jia et al., arXiv 1903.07486: 375 in DRAM.
  fp32.latency: 4
  fp16.latency: 6
  fp64.latency: 8
  shared.latency: 19
  l1.latency: 28
  l2.latency: 193
  dram.latency: 182

assumed:
  gpc.merged_reads: 1
  gpu.launch_cycles: 3000
  tensor.latency: 32
  mma.f64_madds: 32
  lsu.queue: 5
  lsu.pool: 0
  lsu.interval: 2
  l1.requests: 256
  l1.read_bytes: 64
  gpc.sms: 14
  gpc.read_bytes: 280
  gpc.write_bytes: 224
  l2.slices: 64
  l2.far_cycles: 0
  l2.slice_bytes: 32
  # 92%, 87% and 42% of the bus's 900 GB/s.
  dram.gb_per_s: 828
  dram.write_gb_per_s: 783
  dram.scattered_gb_per_s: 378
  dram.refresh_interval: 5970
  dram.refresh_cycles: 310
  dram.turnaround_cycles: 105
  # PCI Express 3.
  memcpy.to_device_gb_per_s: 12
  memcpy.to_host_gb_per_s: 13
  cublas: {f32_madds: 58, f64_madds: 29, tf32_madds: 58, f16_madds: 420, b8_madds: 230}
