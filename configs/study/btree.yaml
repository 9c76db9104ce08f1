# A random key for each thread, looked up in a B+tree of 65,536.
params: {threads: 46080}
buffers:
  keys: {type: u32, count: 69904}
  wanted: {type: u32, count: $threads, fill: {random: [0, 196608]}}
  places: {type: s32, count: $threads}
launches:
  - {kernel: ../../kernels/study/btree.kir, entry: prepare, grid: 1, block: 16, args: [keys, 0, 12288]}
  - {kernel: ../../kernels/study/btree.kir, entry: prepare, grid: 16, block: 16, args: [keys, 1, 768]}
  - {kernel: ../../kernels/study/btree.kir, entry: prepare, grid: 256, block: 16, args: [keys, 17, 48]}
  - {kernel: ../../kernels/study/btree.kir, entry: prepare, grid: 4096, block: 16, args: [keys, 273, 3]}
  - kernel: ../../kernels/study/btree.kir
    entry: look_up
    threads: $threads
    block: 256
    args: [keys, wanted, places]
