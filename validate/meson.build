protocol_sources = files('native/protocol.c')
validate_sources = protocol_sources + files(
  'native.c',
  'probe.c',
)

# Linked statically, so that the helper needs only the driver, wherever the Toolkit is.
cudart = dependency('cuda', version: '>=12.8', static: true, include_type: 'system',
  required: get_option('cuda'),
)
if cudart.found()
  executable('warpsim-native', 'native/helper.c', protocol_sources,
    dependencies: [core, cudart],
  )
endif
