# Every build compiles these, which keeps them in step with the readers. scripts/fuzz links them.
fuzz_support = static_library('fuzz_support', 'fuzz.c', dependencies: core)
foreach name : ['binary', 'config', 'disassembly', 'journal', 'kir', 'launch', 'npy', 'ptx', 'record']
  target = static_library('fuzz_' + name, name + '.c', dependencies: core)
  executable(name, link_whole: target, link_with: fuzz_support, dependencies: validation,
    link_args: '-fsanitize=fuzzer', build_by_default: false,
  )
endforeach
