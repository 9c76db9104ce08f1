# Breadth-first search of a random graph in which a few nodes have many edges.
params: {threads: 46080, hub: 16}
buffers:
  rank: {type: u32, count: $threads, fill: {random: [1, 65], seed: 1}}
  first: {type: u32, count: $threads, fill: {random: [0, 1000000], seed: 2}}
  edges: {type: u32, count: 1048576, fill: {random: [0, $threads], seed: 3}}
  degree: {type: u32, count: $threads}
  level: {type: s32, count: $threads, fill: -1}
  frontier: {type: u8, count: $threads}
  next: {type: u8, count: $threads}
  found: {type: u32, count: 1}
launches:
  - kernel: ../../kernels/bfs.kir
    entry: prepare
    threads: $threads
    block: 256
    args: [rank, degree, level, frontier, $threads, $hub]
  - repeat: {while: found}
    launches:
      - fill: {found: 0, next: 0}
      - kernel: ../../kernels/bfs.kir
        entry: expand
        threads: $threads
        block: 256
        args: [first, degree, edges, level, frontier, next, found, $threads]
      - swap: [frontier, next]
