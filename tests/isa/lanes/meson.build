lane_rig = static_library('lane_rig', 'rig.c', opcode_form_sources, dependencies: [core, check])
suites += {
  'folder': 'isa/lanes',
  'tests': ['approximate', 'corners', 'handlers', 'rounding'],
  'dependencies': [declare_dependency(link_with: lane_rig)],
}
