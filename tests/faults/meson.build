buggy_kernels = []
if nvcc_13
  buggy_kernels += custom_target(input: 'kernels.cu', output: 'kernels',
    command: [nvcc, '-std=c++17', '-arch=sm_90', '-cudart', 'shared', '-lineinfo', '-w',
              '@INPUT@', '-o', '@OUTPUT@'],
  )
endif
suites += {
  'folder': 'faults',
  'tests': ['inputs', 'verdicts'],
  'shared': command_sources,
  'dependencies': [validation, declare_dependency(compile_args: facts)],
  'depends': [warpsim] + runtime_libraries + buggy_kernels,
  'env': {'BUILD_ROOT': meson.project_build_root()},
}
