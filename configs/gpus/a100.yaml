# NVIDIA A100 SXM4 80 GB (Ampere).
# Not checked against a card; what it leaves out is the H100's.
format: 1
name: a100
card: NVIDIA A100-SXM4-80GB

published:
  # From NVIDIA's cuda_occupancy.h and libcu++'s arch_traits.h.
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
  sm.warps: 64
  sm.blocks: 32
  sm.block_barriers: 0
  cluster.blocks: 0
  shared.bytes: 164KiB
  shared.unit: 128
  shared.reserved_bytes: 1KiB
  shared.carveouts_kib: 0 8 16 32 64 100 132 164
  # From NVIDIA's specifications of the card: 19.5, 78 and 9.7 TFLOPS in f32, f16 and f64;
  # on the tensor cores, 312 in f16 and 19.5 in f64.
  gpu.clock_mhz: 1410
  gpu.memory_bytes: 80GiB
  sm.count: 108
  l1.bytes: 192KiB
  l2.bytes: 40MiB
  dram.bus_bits: 5120
  l2.partitions: 2
  pipe.fp32: multiply
  pipe.fp16: fp32
  fp32.interval: 2
  fp16.interval: 1
  fp64.interval: 4
  tensor.interval: 8
  mma.f64_madds: 64
  # From the stall counts that ptxas 13.0 gives a chain of dependent instructions.
  fp32.latency: 4
  fp16.latency: 8
  fp64.latency: 8
  tensor.latency: 24
  # From Luo et al., arXiv 2501.12084: 208 and 357 in the two halves of L2, and 566 in DRAM.
  shared.latency: 29
  l1.latency: 33
  l2.latency: 208
  l2.far_cycles: 149
  dram.latency: 283

assumed:
  gpu.launch_cycles: 3000
  lsu.queue: 5
  lsu.pool: 0
  lsu.interval: 2
  l1.requests: 384
  l1.read_bytes: 64
  gpc.sms: 16
  gpc.read_bytes: 480
  gpc.write_bytes: 256
  l2.slices: 80
  l2.slice_bytes: 64
  # 92%, 87% and 42% of the bus's 2039 GB/s.
  dram.gb_per_s: 1876
  dram.write_gb_per_s: 1774
  dram.scattered_gb_per_s: 856
  dram.refresh_interval: 5500
  dram.refresh_cycles: 285
  dram.turnaround_cycles: 105
  # PCI Express 4.
  memcpy.to_device_gb_per_s: 24
  memcpy.to_host_gb_per_s: 26
  cublas: {f32_madds: 60, f64_madds: 60, tf32_madds: 440, f16_madds: 920, b8_madds: 1750}
