icpx = find_program(get_option('sycl_compiler'), required: get_option('sycl'))
if icpx.found()
  sycl_libraries = fs.parent(fs.parent(icpx.full_path())) / 'lib'
  sycl_command = [icpx.full_path(), '-fsycl']
  toolchains += {
    'sycl': {
      # The device's pass leaves out constructors, and then takes the objects that register tests to be unused.
      'compile': sycl_command + warnings + ['-Wno-unused-const-variable'],
      'linker': sycl_command + ['-O2'],
      'link': [],
      'rpath': [sycl_libraries],
      'no_int128': true,
    },
  }
else
  lacking += {'sycl': 'Intel\'s icpx'}
endif
