# Meson puts an output in the folder of its meson.build, so this one stands where the header belongs.
mylib_header = custom_target(
  input: '../../spec.yaml',
  output: 'atomic.hpp',
  depfile: 'atomic.hpp.d',
  command: [
    find_program('atomsmith'), 'generate', '@INPUT@', '-o', '@OUTDIR@/../..',
    '--single-header', '--depfile', '@DEPFILE@',
  ],
)
mylib_dep = declare_dependency(sources: mylib_header, include_directories: '..')
