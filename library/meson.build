# The target is named in full, so that `warpsim` alone means the program.
libwarpsim = shared_library('libwarpsim', 'gpu.c', 'launch.c', 'options.c', name_prefix: '',
  version: meson.project_version(), dependencies: front, install: true,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
  link_depends: 'exports.map',
)
install_headers('../include/warpsim/warpsim.h', '../include/warpsim/policy.h', subdir: 'warpsim')
import('pkgconfig').generate(name: 'warpsim', description: 'A cycle-approximate GPU simulator',
  libraries: ['-L${libdir}', '-lwarpsim'],
)
