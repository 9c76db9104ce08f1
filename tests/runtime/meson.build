client = {}
foreach major, library : cudart_libraries
  client += {major: executable('client_' + major, 'client.c',
    include_directories: includes, link_with: library,
    dependencies: [cc.find_library('m'), cc.find_library('dl', required: false)],
  )}
endforeach
helpers = [client['12'], client['13'], executable('linked_statically', 'linked_statically.c')]

# tests/programs/check runs these and the slow ones, also with -G.
quick_programs = [
  'cases/arithmetic_corners', 'cases/barriers', 'cases/device_printf', 'cases/launch_limits',
  'cases/operand_forms', 'programs/cooperative_groups', 'programs/error_codes',
  'programs/managed_symbols', 'programs/pitched_memory', 'programs/streams_threads',
  'programs/virtual_calls', 'programs/ptx_forms', 'programs/ptx_wmma',
]
nvcc = find_program('nvcc', required: get_option('cuda'))
release = '0'
if nvcc.found()
  release = run_command(nvcc, '--version', check: true).stdout().split('release ')[1].split(',')[0]
endif
nvcc_13 = release.version_compare('>=13') # the records hold its error codes
compiled = []
foreach name : nvcc_13 ? quick_programs : []
  compiled += custom_target(input: '..' / name + '.cu', output: '@BASENAME@',
    depend_files: '../../corpus/corpus.h',
    command: [nvcc, '-std=c++17', '-arch=sm_90', '-cudart', 'shared', '-lineinfo', '-w',
              '-I', meson.project_source_root() / 'corpus', '@INPUT@', '-o', '@OUTPUT@'],
  )
endforeach

facts = [
  '-DPROGRAMS="@0@"'.format('","'.join(quick_programs)),
  '-DHAVE_NVCC=@0@'.format(nvcc_13.to_int()),
  '-DHAVE_NVDISASM=@0@'.format(find_program('nvdisasm', required: false).found().to_int()),
]
if release.version_compare('>=12.8')
  fs = import('fs')
  toolkit = fs.parent(fs.parent(nvcc.full_path()))
  if fs.exists(toolkit / 'lib64/stubs/libcuda.so')
    facts += ['-isystem', toolkit / 'include', '-DCUDA_LIBRARIES="@0@/lib64"'.format(toolkit)]
  endif
endif

foreach name, needs : {'abi': [], 'exec': helpers, 'programs': compiled}
  suites += {
    'folder': 'runtime',
    'tests': [name],
    'shared': command_sources,
    'dependencies': [front, declare_dependency(compile_args: facts)],
    'depends': [warpsim] + runtime_libraries + needs,
    'env': {'BUILD_ROOT': meson.project_build_root()},
  }
endforeach
