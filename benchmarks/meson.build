# benchmarks/run builds and runs these. The target `benchmarks` only compiles them.
bench_includes = include_directories('.')
# Otherwise Meson turns on the assertions of libstdc++, libcu++ and CUB, which would slow the baselines.
bench_options = ['b_ndebug=true']
bench_measure = static_library('bench_measure', 'harness/measure.cpp', pic: true)

bench_targets = []
foreach suite, needs : {
  'host': declare_dependency(),
  'host_sync': declare_dependency(),
  'host_scatter': dependency('openmp', required: false),
  'ranks': dependency('mpi', language: 'cpp', required: false, include_type: 'system'),
}
  if needs.found()
    bench_targets += executable(
      'bench_' + suite,
      'suites' / suite + '.cpp',
      dependencies: [atomsmith_dep, dependency('threads'), needs],
      link_with: bench_measure,
      override_options: bench_options + (suite in ['host', 'host_sync'] ? ['cpp_std=c++20'] : []),
    )
  endif
endforeach

if 'sycl' in toolchains
  bench_sycl = toolchains['sycl']
  bench_targets += custom_target(
    input: ['suites/sycl.cpp', 'harness/measure.cpp'],
    output: 'bench_sycl',
    depfile: 'bench_sycl.d',
    depend_files: backend_headers,
    command: bench_sycl['compile'] + [
      ['-std=c++17', '-O3', '-DNDEBUG', '-Wl,-rpath,' + bench_sycl['rpath'][0]],
      ['-I' + meson.project_source_root() / 'generated/include', '-I' + meson.current_source_dir()],
      ['@INPUT1@', '@INPUT0@', '-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@'],
    ],
  )
endif

if 'emulated-gfx942-19' in emulated
  bench_wavefront = custom_target(
    input: 'suites/wavefront.cpp',
    output: 'wavefront.o',
    depfile: 'wavefront.d',
    command: emulated['emulated-gfx942-19']['compile'] + [
      ['-std=c++17', '-O3', '-DNDEBUG', '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
      ['-I' + meson.project_source_root() / 'generated/include', '-I' + meson.current_source_dir()],
    ],
  )
  bench_targets += executable(
    'bench_wavefront',
    bench_wavefront,
    dependencies: dependency('threads'),
    link_with: [bench_measure, emulator_library],
  )
endif

if add_languages('cuda', required: get_option('cuda'), native: false)
  # Some baselines exist only from sm_90, so a machine without a GPU builds for that.
  bench_arch = get_option('nvidia_arch') == 'auto' ? 'sm_90' : get_option('nvidia_arch')
  bench_cuda = {
    'cuda_args': ['-arch=' + bench_arch],
    'dependencies': atomsmith_dep,
    'include_directories': bench_includes,
    'override_options': bench_options + ['cuda_std=c++17'],
  }
  bench_link_args = ['-arch=' + bench_arch, '-cudart=static']

  bench_harness = static_library(
    'bench_harness',
    'harness/device.cu',
    'harness/patterns.cu',
    'harness/scatter.cu',
    kwargs: bench_cuda,
  )

  foreach suite : [
    'add',
    'combiner',
    'combiner_tables',
    'contended',
    'emulated',
    'exact_sum',
    'group_by',
    'histogram',
    'guide',
    'native32',
    'native64',
    'native_float',
    'pointers',
    'queues',
    'reduce',
    'particles',
    'rows',
    'safe_defaults',
    'ports',
    'scatter_plans',
    'scatter_reduce',
    'scatter_rows',
    'span',
    'splatting',
    'sweep',
    'sync',
    'tuning',
  ]
    can_build = has_structs or suite != 'group_by'
    bench_program = executable(
      'bench_' + suite,
      'suites' / suite + '.cu',
      build_by_default: can_build,
      link_with: [bench_harness, bench_measure],
      link_args: bench_link_args + (suite == 'scatter_plans' ? ['-lcusparse'] : []),
      kwargs: bench_cuda,
    )
    if can_build
      bench_targets += bench_program
    else
      warning(f'the benchmark @suite@ is skipped: it needs @structs_needs@')
    endif
  endforeach

  bench_targets += shared_module(
    'bench_pytorch',
    'suites/pytorch.cu',
    name_prefix: '',
    link_with: bench_harness,
    link_args: bench_link_args,
    kwargs: bench_cuda,
  )
endif

alias_target('benchmarks', bench_targets)
