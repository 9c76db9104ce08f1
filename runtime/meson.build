# The libraries that `warpsim exec` preloads in place of NVIDIA's.
runtime_job = static_library('runtime_job', 'job.c',
  dependencies: front, gnu_symbol_visibility: 'hidden',
)
runtime_calls = static_library('runtime_calls',
  'copies.c', 'device.c', 'entry_points.c', 'errors.c', 'functions.c', 'launch.c', 'memory.c',
  'modules.c', 'pools.c', 'properties.c', 'session.c', 'streams.c', 'unsupported.c',
  dependencies: front, gnu_symbol_visibility: 'hidden',
)

cudart_libraries = {}
foreach major, version : {'12': 12090, '13': 13000}
  exports = configure_file(input: 'exports.map.in', output: 'exports-@0@.map'.format(major),
    configuration: {'SONAME': 'libcudart.so.' + major},
  )
  cudart_libraries += {major: shared_library('cudart', 'version.c',
    name_suffix: 'so.' + major, c_args: '-DCUDA_VERSION=@0@'.format(version),
    link_whole: runtime_calls, link_with: runtime_job, dependencies: front,
    link_args: ['-Wl,-Bsymbolic', '-Wl,--version-script=@0@/exports-@1@.map'.format(meson.current_build_dir(), major)],
    link_depends: exports, gnu_symbol_visibility: 'hidden',
    install: true, install_dir: helper_dir / 'runtime',
  )}
endforeach
runtime_libraries = [cudart_libraries['12'], cudart_libraries['13']]

# Programs open the driver by either name.
foreach suffix : ['so.1', 'so']
  runtime_libraries += shared_library('cuda', 'driver.c',
    name_suffix: suffix, link_with: runtime_job, dependencies: front,
    link_args: '-Wl,--exclude-libs,ALL', gnu_symbol_visibility: 'hidden',
    install: true, install_dir: helper_dir / 'runtime',
  )
endforeach
