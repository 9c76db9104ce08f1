# NVIDIA H200: the H100's SMs with more and faster memory.
format: 1
name: h200
card: NVIDIA H200
base: h100

published:
  gpu.memory_bytes: 140GiB

assumed:
  dram.gb_per_s: 4400
  dram.write_gb_per_s: 4100
  dram.scattered_gb_per_s: 2100
