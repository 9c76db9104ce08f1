protocol_sources = files('native/protocol.c')
opcode_form_sources = files('generate/opcode_forms.c', 'generate/opcode_values.c')
validate_sources = protocol_sources + opcode_form_sources + files(
  'calibrate/benchmark.c',
  'calibrate/calibrate.c',
  'calibrate/card_subject.c',
  'calibrate/clusters.c',
  'calibrate/control.c',
  'calibrate/copies.c',
  'calibrate/energy.c',
  'calibrate/loop.c',
  'calibrate/memory.c',
  'calibrate/pipes.c',
  'calibrate/policy.c',
  'calibrate/tensor.c',
  'card.c',
  'digest.c',
  'fingerprint.c',
  'generate/opcodes.c',
  'generate/random.c',
  'generate/random_kernel.c',
  'generate/random_patterns.c',
  'generate/tensor_forms.c',
  'junit.c',
  'native.c',
  'outcome.c',
  'printed.c',
  'probe.c',
  'profiler.c',
  'record.c',
  'rig.c',
  'sides.c',
  'summary.c',
  'trace.c',
  'verdict.c',
)
validation = declare_dependency(
  link_with: static_library('warpsim_validate', validate_sources, dependencies: front),
  dependencies: front,
)

install_subdir('records', install_dir: data_dir / 'validate')

# It is loaded into users' programs, which have no sanitizer.
tracer = shared_module('warpsim_tracer', 'trace/tracer.c',
  include_directories: includes, dependencies: cc.find_library('dl', required: false),
  override_options: 'b_sanitize=none', install: true, install_dir: helper_dir / 'validate',
)

# For scripts/energy.py.
shared_module('warpsim_repeater', 'trace/repeater.c', 'native/power.c',
  include_directories: includes, override_options: 'b_sanitize=none',
  dependencies: [cc.find_library('dl', required: false), dependency('threads')],
)

# For scripts/benchmark.py.
shared_module('warpsim_stopwatch', 'trace/stopwatch.c',
  include_directories: includes, override_options: 'b_sanitize=none',
  dependencies: cc.find_library('dl', required: false),
)

# Linked statically, so that the helper needs only the driver, wherever the Toolkit is.
cudart = dependency('cuda', version: '>=12.8', modules: ['cudart_static', 'cudart'],
  include_type: 'system', required: get_option('cuda'),
)
validate_helpers = [tracer]
if cudart.found()
  validate_helpers += executable('warpsim-native', 'native/helper.c', 'native/power.c',
    protocol_sources,
    dependencies: [core, cudart], install: true, install_dir: helper_dir / 'validate',
  )
endif
