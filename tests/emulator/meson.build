# The emulator of AMD's machine code, which takes the place of libamdhip64. docs/testing.md describes it.
#
# `emulated` gets a toolchain, as kit/platforms/meson.build defines that, for each processor and version of clang.
emulated = {}
emulator_needs = 'clang 19 and 22, llvm-objdump-22, HIP\'s headers and ROCm\'s device libraries'

device_libraries = get_option('toolchains') / 'rocm/lib/amdgcn/bitcode'
can_emulate = fs.is_dir(device_libraries) and fs.exists('/usr/include/hip/hip_runtime_api.h')
foreach tool : ['clang++-19', 'clang++-22', 'llvm-objdump-22', 'llvm-readelf-22']
  can_emulate = can_emulate and find_program(tool, required: false).found()
endforeach
if not can_emulate
  subdir_done()
endif

emulator_library = static_library(
  'emulator',
  'device/allocations.cpp',
  'device/code_object.cpp',
  'device/launch.cpp',
  'device/llvm_tools.cpp',
  'device/scheduler.cpp',
  'device/settings.cpp',
  'hip/device.cpp',
  'hip/errors.cpp',
  'hip/kernels.cpp',
  'hip/memory.cpp',
  'hip/streams.cpp',
  'isa/address.cpp',
  'isa/atomics.cpp',
  'isa/comparisons.cpp',
  'isa/control.cpp',
  'isa/cross_lane.cpp',
  'isa/decode.cpp',
  'isa/dpp.cpp',
  'isa/float_formulas.cpp',
  'isa/instruction.cpp',
  'isa/integer_formulas.cpp',
  'isa/loads_and_stores.cpp',
  'isa/packed.cpp',
  'isa/scalar.cpp',
  'isa/sources.cpp',
  'isa/vector.cpp',
  'isa/wave.cpp',
  # The host's SIMD instructions do a wave's lanes. They must not fuse what AMD's code keeps apart.
  cpp_args: ['-D__HIP_PLATFORM_AMD__', '-march=native', '-ffp-contract=off', '-fno-math-errno'],
  override_options: ['cpp_std=c++20', 'optimization=3'],
  build_by_default: false,
)

with_examples = []
if get_option('configurations') == ['all']
  with_examples = ['gfx942-19'] + (get_option('depth') == 'full' ? ['gfx1201-22'] : [])
endif

foreach processor, lanes : {'gfx90a': 64, 'gfx942': 64, 'gfx1030': 32, 'gfx1100': 32, 'gfx1201': 32}
  foreach version : ['19', '22']
    command = ['clang++-' + version, '-x', 'hip', '--offload-arch=' + processor, '--rocm-path=/usr']
    command += ['--rocm-device-lib-path=' + device_libraries, '-I' + meson.current_source_dir()]
    # Debian's HIP headers need a macro that clang 22 does not define.
    command += version == '22' ? [f'-D__AMDGCN_WAVEFRONT_SIZE=@lanes@'] : []
    emulated += {
      f'emulated-@processor@-@version@': {
        'compile': command + warnings,
        'link': [],
        'libraries': [emulator_library],
        'on_gpu': true,
        'examples': f'@processor@-@version@' in with_examples,
      },
    }
  endforeach
endforeach
