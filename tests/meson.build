# The configurations in which the Catch2 suite is built. kit/programs/meson.build explains their keys,
# and docs/testing.md what each is for.

scenario_sources = {}
foreach name : [
  'block_combiner',
  'block_reserver',
  'block_shapes',
  'classes',
  'combiner_tables',
  'drifting_lanes',
  'early_returns',
  'exact_sum',
  'fixed_sum',
  'foreign_types',
  'intrinsics',
  'lane_progress',
  'litmus',
  'locks_and_waits',
  'long_sums',
  'pitfalls',
  'plain_operations',
  'pointers',
  'portability',
  'reduce',
  'row',
  'row_forms',
  'scatter',
  'scatter_exact',
  'scatter_extremes',
  'scatter_plans',
  'scatter_ranks',
  'scatter_strides',
  'scatter_sums',
  'scatter_types',
  'small_vectors',
  'span',
  'stack',
  'standard',
  'structs',
  'sync',
  'table_methods',
  'types',
]
  if get_option('scenarios') == [] or name in get_option('scenarios')
    scenario_sources += {name: files('scenarios' / name + '.cpp')}
  endif
endforeach

host_only = {}
foreach name : ['data_model', 'self_checks', 'simulated_lanes', 'simulated_rows']
  if get_option('scenarios') == [] or name in get_option('scenarios')
    host_only += {name: files('host' / name + '.cpp')}
  endif
endforeach

full = get_option('depth') == 'full'
is_narrowed = get_option('types') != [] or get_option('scenarios') != []
prefixes = get_option('toolchains')

# The main configuration of each back end tests everything. The others vary one thing: at the quick depth
# on a few types that between them take every kind of lowering, and at the full depth on more. GPU code is
# slow to compile, so the quick depth builds little that it cannot run: tests/codegen compiles every cell.
everything = {'arguments': full ? ['-DSUITE_FULL'] : [], 'variants': full}
smallest = {'types': ['argmin'], 'scenarios': []}
sample = {'types': ['f32'], 'scenarios': ['pitfalls', 'portability', 'scatter', 'span', 'sync', 'locks_and_waits']}
if is_narrowed
  sample = {}  # What is asked for by name is built.
endif
few = {'types': ['u8', 'i32', 'f32', 'bf16x2', 'c64'], 'scenarios': ['pitfalls', 'sync', 'locks_and_waits']}
some = {
  'types': ['u8', 'i16', 'i64', 'f32', 'f16', 'c64'],
  'scenarios': ['block_combiner', 'block_shapes', 'exact_sum', 'scatter', 'span'],
}
on_host = full ? {} : few
brief = {'run': ['--brief']}
sanitized = ['-g1', '-fno-sanitize-recover=all']

known = {}
foreach backend, toolchain : toolchains
  can_run = backend in gpus or not toolchain.get('on_gpu', false)
  known += {backend: {'backend': backend, 'toolchain': toolchain} + everything + (full or can_run ? {} : sample)}
endforeach

# The plain depth leaves out the types that resemble others, and the scenarios that a host adds least to.
plain = {}
if get_option('depth') == 'plain' and not is_narrowed
  left_out = ['f8_e5m2', 'f8_e4m3fnuz', 'f8_e5m2fnuz', 'f16x4', 'f16x8', 'bf16x4', 'bf16x8', 'argmax', 'u16', 'u128']
  left_out += ['combiner_tables', 'drifting_lanes', 'foreign_types', 'pointers', 'stack', 'structs']
  left_out += ['scatter_exact', 'scatter_extremes', 'scatter_plans', 'scatter_ranks', 'scatter_strides']
  left_out += ['scatter_sums', 'scatter_types']
  plain = {'variants': false, 'optimise': ['-O1']}
  foreach key, names : {'types': spec_types, 'scenarios': scenario_sources.keys()}
    kept = []
    foreach name : names
      kept += name in left_out ? [] : name
    endforeach
    plain += {key: kept}
  endforeach
endif

host = toolchains['host']
known += {
  'host': known['host'] + {'variants': true, 'sources': host_only} + plain,
  'host-asan': {
    'backend': 'host',
    'toolchain': host + {'link': ['-fsanitize=address,undefined']},
    'optimise': ['-O0'],
    'arguments': ['-fsanitize=address,undefined'] + sanitized,
    'standard': 'c++20',
  } + brief + (full ? {} : some),
  'host-tsan': {
    'backend': 'host',
    'toolchain': host + {'link': ['-fsanitize=thread']},
    'optimise': ['-O1'],
    # GCC warns at every fence that the sanitizer does not model it. No scenario relies on that.
    'arguments': ['-fsanitize=thread', '-Wno-tsan'] + sanitized,
  } + brief + on_host,
  'host-fallbacks': {
    'backend': 'host',
    'toolchain': host,
    'arguments': ['-DATOMSMITH_FORCE_FALLBACKS'],
  } + on_host,
  'host-portable': {
    'backend': 'host',
    'toolchain': host,
    'arguments': ['-DATOMSMITH_FORCE_PORTABLE'],
    'standard': 'c++20',
  } + on_host,
}

clang = find_program('clang++-22', required: false)
if clang.found()
  known += {
    'host-clang': {
      'backend': 'host',
      'toolchain': {'compile': [clang.full_path()] + warnings, 'link': []},
      'arguments': host_machine.cpu_family() == 'x86_64' ? ['-mavx'] : [],
      'standard': 'c++20',
      'variants': full,
    } + (full ? {} : few + {'scenarios': few['scenarios'] + ['block_shapes']}),
  }
endif

cross = find_program('aarch64-linux-gnu-g++', required: false)
# qemu 7 lacks LSE2: it runs those programs, but tears their 16-byte loads and stores.
qemu = find_program(prefixes / 'qemu/bin/qemu-execve-aarch64', 'qemu-aarch64', version: '>=10', required: false)
if cross.found() and qemu.found()
  foreach name, arguments : {
    'aarch64': ['-march=armv8-a', '-mno-outline-atomics'],
    'aarch64-lse': ['-march=armv8.1-a'],
    'aarch64-lse2': ['-march=armv8.4-a', '-DATOMSMITH_HAVE_AARCH64_LSE2'],
  }
    known += {
      name: {
        'backend': 'host',
        'toolchain': {'compile': [cross.full_path()] + warnings, 'link': ['-static']},
        'arguments': arguments + ['-DSUITE_UNDER_QEMU'],
        'variants': full,
        'emulator': [qemu, ['-cpu', name == 'aarch64' ? 'cortex-a57' : 'max']],
      } + (name == 'aarch64-lse2' and not full ? {'types': ['c64'], 'scenarios': []} : on_host),
    }
  endforeach
endif

subdir('cross')

if 'cuda' in toolchains
  cuda = {'backend': 'cuda', 'toolchain': toolchains['cuda']}
  for_debugging = few + {'scenarios': few['scenarios'] + ['block_shapes', 'early_returns', 'lane_progress', 'pointers', 'reduce', 'scatter']}
  known += {
    'cuda-debug': cuda + {'optimise': ['-G', '-O0']} + brief + (full ? for_debugging : smallest),
    'cuda-fast-math': cuda + {'arguments': ['--use_fast_math', '-DSUITE_FAST_MATH'], 'standard': 'c++20'} + {
      'types': ['f32', 'f64', 'f16', 'bf16', 'f32x2', 'c32', 'argmin'],
      'scenarios': ['pitfalls', 'exact_sum', 'fixed_sum', 'scatter_exact', 'scatter_sums', 'span', 'portability'],
    },
    'cuda-fallbacks': cuda + {'arguments': ['-DATOMSMITH_FORCE_FALLBACKS']} + (full and 'cuda' in gpus ? {} : few),
  }

  # Code for a newer GPU from the PTX of an older one, as a library that lists few architectures ships it.
  if cuda_arch.startswith('sm_') and cuda_arch.substring(3).version_compare('>=80')
    older_ptx = [nvcc.full_path(), '-gencode', 'arch=compute_80,code=' + cuda_arch] + nvcc_arguments
    known += {
      'cuda-older-ptx': cuda + {
        'toolchain': toolchains['cuda'] + {'compile': older_ptx},
        'types': ['f32', 'u64', 'u8'],
        'scenarios': ['pitfalls', 'litmus', 'block_combiner', 'pointers'],
      },
    }
  endif

  foreach tool : ['memcheck', 'synccheck']
    known += {
      'cuda-' + tool: cuda + {
        'program_of': 'cuda',
        'wrapper': ['compute-sanitizer', '--tool=' + tool, '--error-exitcode=1', '--print-limit=10'],
        # The other cases run the same code again, or would take minutes when instrumented.
        'run': ['--brief', '~[variants]~[litmus]~[laws]~[examples]'],
      },
    }
  endforeach
endif

# nvcc 12 builds for the oldest architecture, which a newer GPU runs from its PTX.
cuda12_root = prefixes / 'cuda12'
nvcc12 = find_program(cuda12_root / 'bin/nvcc', required: false)
if nvcc12.found()
  known += {
    'cuda12': {
      'backend': 'cuda',
      'toolchain': {
        'compile': [nvcc12.full_path(), '-arch=sm_70', '-Wno-deprecated-gpu-targets'] + nvcc_arguments,
        'for_tables': nvcc_for_tables,
        'link': ['-L' + cuda12_root / 'lib'] + cuda_libraries,
        'on_gpu': true,
      },
    } + (full ? few : smallest),
  }
endif

if 'cuda' in toolchains and clang.found()
  clang_cuda = ['-x', 'cuda', '--cuda-path=' + cuda_root, '--offload-arch=' + cuda_arch, '-Wno-unknown-cuda-version']
  as_cuda = toolchains['cuda'] + {'for_tables': []}
  known += {
    'cuda-clang': {
      'backend': 'cuda',
      'toolchain': as_cuda + {'compile': [clang.full_path()] + clang_cuda + warnings},
    } + (full ? few : smallest),
  }
endif

if 'hip' in toolchains
  foreach arch : ['gfx90a', 'gfx1030', 'gfx1100', 'gfx1201']
    known += {
      'hip-' + arch: {
        'backend': 'hip',
        'toolchain': toolchains['hip'] + {'compile': hip_command + ['--offload-arch=' + arch]},
      } + few,
    }
  endforeach
endif

# AMD's machine code on the emulator. At the quick depth, each of these takes another part of the suite.
emulated_parts = {
  'emulated-gfx942-19': {
    'types': ['u8', 'f32'],
    'scenarios': ['block_reserver', 'lane_progress', 'locks_and_waits', 'reduce', 'scatter', 'sync'],
  },
  'emulated-gfx942-22': {'types': ['f64', 'bf16x2'], 'scenarios': ['block_combiner', 'row', 'scatter_strides']},
  'emulated-gfx1100-19': {'types': ['u32'], 'scenarios': ['reduce', 'scatter_plans', 'sync']},
  'emulated-gfx1201-22': {'types': ['f32'], 'scenarios': ['block_combiner', 'row', 'scatter']},
}
emulator_only = {}
foreach name : ['cross_lane', 'emulator_checks', 'lockstep']
  if get_option('scenarios') == [] or name in get_option('scenarios')
    emulator_only += {name: files('emulator/cases' / name + '.cpp')}
  endif
endforeach
foreach name, toolchain : emulated
  part = full and name in emulated_parts ? {'variants': true} : emulated_parts.get(name, few)
  known += {
    name: {
      'backend': 'hip',
      'toolchain': toolchain,
      'arguments': ['-DSUITE_EMULATED'],
      'sources': emulator_only,
      'timeout': full ? 7200 : 900,
    } + brief + (is_narrowed ? {} : part),
  }
endforeach

if 'openmp' in toolchains
  in_regions = {'types': ['u8', 'f32', 'c64'], 'scenarios': ['exact_sum', 'span', 'locks_and_waits']}
  known += {'openmp': known['openmp'] + {'table': 'host'} + (full or is_narrowed ? {} : in_regions)}

  # clang's flags for each kind of GPU. Without the GPU, its program skips.
  offload_to = {}
  if nvcc12.found()
    # clang 19's runtime cannot read the programs of CUDA 13, or any for a GPU after sm_90.
    nvptx = ['--offload-arch=' + cuda_arch, '--cuda-path=' + cuda12_root, '-Wno-unknown-cuda-version']
    offload_to += {'cuda': nvptx + ['--libomptarget-nvptx-bc-path=' + openmp_runtime]}
  endif
  amd_libraries = prefixes / 'rocm/lib/amdgcn/bitcode'
  if fs.is_dir(amd_libraries)
    offload_to += {'hip': ['--offload-arch=' + hip_arch, '--rocm-device-lib-path=' + amd_libraries]}
  endif
  # The others need `launch`, or threads that keep pace as a CPU's do.
  without_launch = ['classes', 'exact_sum', 'intrinsics', 'pitfalls', 'reduce', 'row', 'span', 'stack', 'standard', 'locks_and_waits', 'types']
  foreach kind, flags : offload_to
    known += {
      'openmp-' + kind: {
        'backend': 'openmp',
        'toolchain': toolchains['openmp'] + {
          'compile': openmp_command + flags + warnings,
          'linker': openmp_command + flags + ['-O2'],
          # The tables call through pointers, so the linker cannot tell how much stack they need.
          'environment': {'LIBOMPTARGET_STACK_SIZE': '8192'},
          'on_gpu': true,
        },
        'arguments': ['-DSUITE_OFFLOAD_TO_GPU'],
        'scenarios': without_launch,
      } + (is_narrowed ? {} : {'types': few['types']}),
    }
  endforeach
endif

if 'sycl' in toolchains
  # Intel's runtime for CPUs compiles each kernel at its launch, for sub-groups of the size that it is told.
  # That takes nearly all of the time, on one core. Its cache does not tell those sizes apart.
  in_kernels = {'types': ['u8', 'f32'], 'scenarios': ['reduce', 'sync']}
  sycl = known['sycl'] + {'timeout': full ? 7200 : 900, 'rehearses': true} + (full or is_narrowed ? {} : in_kernels)
  foreach name, lanes : {'sycl': '16', 'sycl-8': '8', 'sycl-32': '32'}
    variables = {
      'CL_CONFIG_CPU_VECTORIZER_MODE': lanes,
      'SYCL_CACHE_PERSISTENT': '1',
      'SYCL_CACHE_DIR': meson.current_build_dir() / name + '-kernels',
    }
    known += {name: sycl + {'environment': variables} + (name == 'sycl' ? {} : {'program_of': 'sycl'})}
  endforeach
  if not (full or is_narrowed)
    # Compiling for 32 lanes takes that runtime twice as long as for 16.
    known += {'sycl-32': known['sycl-32'] + {'run': ['[reduce],[sync],atomicity of * on f32']}}
  endif
  known += {
    'sycl-debug': {
      'backend': 'sycl',
      'toolchain': toolchains['sycl'] + {'linker': sycl_command + ['-O0']},
      'optimise': ['-O0'],
    } + brief + (is_narrowed ? {} : {'types': ['u8', 'f32'], 'scenarios': ['block_combiner', 'reduce', 'row', 'sync']}),
  }
endif

if get_option('custom_compiler') != []
  backend = get_option('custom_backend')
  assert(backend in spec_backends, 'custom_backend must be one of: ' + ', '.join(spec_backends))
  custom = {
    'compile': get_option('custom_compiler'),
    'link': get_option('custom_link_args'),
    'on_gpu': backend != 'host',
  }
  known += {'custom': {'backend': backend, 'toolchain': custom}}
endif

wanted = get_option('configurations')
if wanted == []
  wanted = toolchains.keys()
elif wanted == ['all']
  only_in_full = ['cuda-fallbacks', 'cuda-fast-math', 'cuda-older-ptx', 'openmp-cuda', 'openmp-hip', 'sycl-8', 'sycl-debug']
  foreach name, toolchain : emulated
    only_in_full += name in emulated_parts ? [] : name
  endforeach
  wanted = []
  foreach name, configuration : known
    if 'wrapper' not in configuration and (full or not (name in only_in_full or name.startswith('hip-gfx')))
      wanted += name
    endif
  endforeach
  foreach name, tools : lacking + cross_lacking + {
    'host-clang': 'clang 22',
    'aarch64': 'aarch64-linux-gnu-g++ and qemu 10',
    'cuda12': 'nvcc 12 in the folder of toolchains',
    'cuda-clang': 'nvcc and clang 22',
    'emulated-gfx942-19': emulator_needs,
  }
    if name not in known
      reason = f'@name@: it needs @tools@, which .ci/install' + (full ? ' --full' : '') + ' provides'
      assert(not get_option('require_all'), reason)
      test(name, find_program('sh'), args: ['-c', f'echo "skipped: @reason@"; exit 77'])
    endif
  endforeach
endif

limit = get_option('timeout') > 0 ? {'timeout': get_option('timeout')} : {}
configurations = {}
foreach name : wanted
  assert(name in known, f'there is no configuration @name@ here; there are: ' + ', '.join(known.keys()))
  foreach needed : [known[name].get('program_of', name), name]
    configurations += {needed: known[needed] + limit}
  endforeach
endforeach

if 'structs' in scenario_sources and not has_structs
  foreach name, configuration : configurations
    if 'structs' in configuration.get('scenarios', ['structs'])
      test(name + '-structs', find_program('sh'), args: ['-c', f'echo "skipped: it needs @structs_needs@"; exit 77'])
    endif
  endforeach
  buildable = {}
  foreach name, source : scenario_sources
    buildable += name == 'structs' ? {} : {name: source}
  endforeach
  scenario_sources = buildable
endif
