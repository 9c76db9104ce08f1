# NVIDIA H200: the H100's SMs with more and faster memory.
format: 1
name: h200
card: NVIDIA H200
base: h100

published:
  gpu.memory_bytes: 150109880320
  dram.bus_bits: 6016
  l2.bytes: 60MiB
  l2.slices: 94

measured:
  gpc.read_bytes: 641
  gpc.write_bytes: 323
  l2.latency: 280
  l2.fence_cycles: 600
  dram.gb_per_s: 4590
  dram.write_gb_per_s: 4380
  dram.scattered_gb_per_s: 2580
  dram.latency: 278
  dram.turnaround_cycles: 115
  energy.idle_watts: 128
  energy.sm_watts: 0.0666
  energy.issue_pj: 104
  energy.register_pj: 119
  int.energy_pj: 0
  imad.energy_pj: 0
  imad_wide.energy_pj: 142
  fp32.energy_pj: 0
  fp16.energy_pj: 167
  fp64.energy_pj: 266
  sfu.energy_pj: 20.8
  convert.energy_pj: 0
  tensor.energy_pj: 2080
  shuffle.energy_pj: 402
  energy.shared_pj: 338
  energy.l1_pj: 83.7
  energy.l2_pj: 1050
  energy.dram_pj: 53.3

fitted:
  stream.gap_ns: 1300
  stream.graph_gap_ns: 500
  memcpy.to_device_gb_per_s: 49.6
  memcpy.pageable_gb_per_s: 14
  gpu.launch_cycles: 2850 # it varies with the host: 2,600 to 3,100 were seen
  l2.request_interval: 1.16
  l1.cold_cycles: 900
  l1.translation_bytes: 1GiB
  l2.link_bytes: 827
  l2.even_bytes: 16KiB
  l2.cold_dirty_fraction: 0.037
