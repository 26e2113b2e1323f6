project(
  'atomsmith',
  'cpp',
  version: files('VERSION'),
  license: 'Apache-2.0 WITH LLVM-exception',
  meson_version: '>=1.1',
  default_options: ['cpp_std=c++17', 'buildtype=release', 'warning_level=2'],
)

atomsmith_dep = declare_dependency(include_directories: 'generated/include')
meson.override_dependency('atomsmith', atomsmith_dep)

if meson.is_subproject()
  subdir_done()
endif

install_subdir('generated/include/atomsmith', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'atomsmith',
  description: 'Atomics and scatter-reduce for CUDA, HIP, SYCL, OpenMP, MPI and the host',
  install_dir: get_option('datadir') / 'pkgconfig',
)

subdir('generated/tests/cells')
subdir('tests/kit/platforms')
subdir('tests/emulator')

catch2_dep = dependency('catch2', 'Catch2', version: '>=3.4', required: get_option('tests'))
if catch2_dep.found() or get_option('benchmarks')
  subdir('tests/structs')
endif
if catch2_dep.found()
  subdir('tests')
  subdir('tests/kit/programs')
endif

if get_option('examples')
  subdir('examples')
endif
if get_option('benchmarks')
  subdir('benchmarks')
endif
