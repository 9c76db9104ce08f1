format: 1
gpu: gpu.yaml
params: {nodes: 65536, hub: 64}
buffers:
  rank: {type: u32, count: $nodes, fill: {random: [1, 65], seed: 1}}
  first: {type: u32, count: $nodes, fill: {random: [0, 1000000], seed: 2}}
  edges: {type: u32, count: 1048576, fill: {random: [0, $nodes], seed: 3}}
  degree: {type: u32, count: $nodes}
  level: {type: s32, count: $nodes, fill: -1, print: 16}
  frontier: {type: u8, count: $nodes}
  next: {type: u8, count: $nodes}
  found: {type: u32, count: 1}
launches:
  - kernel: bfs.kir
    entry: prepare
    threads: $nodes
    block: 256
    args: [rank, degree, level, frontier, $nodes, $hub]
  - repeat: {while: found}
    launches:
      - fill: {found: 0, next: 0}
      - kernel: bfs.kir
        entry: expand
        threads: $nodes
        block: 256
        args: [first, degree, edges, level, frontier, next, found, $nodes]
      - swap: [frontier, next]
