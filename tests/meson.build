support = static_library('test_support', 'support.c',
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: [core, check],
)

# Each folder adds its test files, named without `.c`, and the files that they share.
suites = []
command_sources = files('command.c')

subdir('util')
subdir('isa')
subdir('isa/lanes')
subdir('isa/ptx')
subdir('isa/sass')
subdir('sim')
subdir('config')
subdir('cli')
subdir('runtime')
subdir('validate')

foreach suite : suites
  foreach name : suite['tests']
    path = suite['folder'] / name
    program = executable(path.underscorify(), path + '.c', suite.get('shared', []),
      link_with: support, dependencies: [core, check] + suite.get('dependencies', []),
    )
    test(path, program, protocol: 'tap', suite: suite['folder'].underscorify(), timeout: 900,
      depends: suite.get('depends', []), env: suite.get('env', {}),
    )
  endforeach
endforeach
